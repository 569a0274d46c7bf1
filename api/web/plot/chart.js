import { decimalsFor, logTicks, roundStep, ticksEvery } from "./axes.js";
import { button, element, setText } from "./dom.js";
import { PEN } from "./pen.js";
import { decimate, mergedRows, NO_SERIES, valueAt } from "./series.js";
import { fixed, significant } from "./units.js";

/**
 * @import {Tick} from "./axes.js"
 * @import {Range, Series} from "./series.js"
 * @typedef {object} Trace
 * @property {string} name
 * @property {number} colour 0 is the neutral one.
 * @property {boolean} [dashed]
 * @property {() => Series} series
 * @typedef {object} ChartSpec
 * @property {string} title
 * @property {string} unit
 * @property {Trace[]} traces The first is drawn on top.
 * @property {number} [leastSpan] The y axis shows at least this much.
 * @property {number} [logFloor] Makes the y axis logarithmic, from this value up.
 */

const COLOURS = 7;
const MOST_DECIMALS = 6;
const MOST_DOTS = 120;

// dygraphs' own legend sets inline styles, which the content security policy forbids.
Dygraph.PLUGINS = [Dygraph.Plugins.Axes, Dygraph.Plugins.Grid];

/**
 * A range with round ends, so that the axis of a moving trace mostly stands still.
 * @param {Series[]} shown
 * @param {ChartSpec} spec
 * @param {number} most Ticks.
 */
function verticalScale(shown, { leastSpan, logFloor }, most) {
  let low = Infinity;
  let high = -Infinity;
  for (const { y } of shown) {
    for (let i = 0; i < y.length; ++i) {
      if (y[i] < low) low = y[i];
      if (y[i] > high) high = y[i];
    }
  }
  if (low > high) low = high = 0;
  const least = leastSpan ?? (high > low ? Math.abs(high) * 1e-9 : Math.abs(high) / 10 || 1);
  const margin = Math.max((high - low) * 0.02, (least - (high - low)) / 2);
  const step = logFloor ? 1 : roundStep((high - low + 2 * margin) / most);
  const grain = logFloor ? 1 : step / 2;
  const range = {
    from: Math.floor((low - margin) / grain) * grain,
    to: Math.ceil((high + margin) / grain) * grain,
  };
  const ticks = logFloor ? logTicks(range, most) : ticksEvery(range, step);
  // Room for the outermost labels.
  const room = (range.to - range.from) / (4 * most);
  return { from: range.from - room, to: range.to + room, ticks, step };
}

// One plot and its legend, which shows values and hides traces.
export class Chart {
  plot = element("div", { class: "plot" });
  #canvas = element("div", { class: "canvas", role: "img" });
  /** @type {Dygraph | undefined} */
  #graph;
  #size = "";
  #decimals = 0;
  #spec;
  #keys;

  /**
   * @param {ChartSpec} spec
   * @param {() => void} onChange
   */
  constructor(spec, onChange) {
    this.#spec = spec;
    this.#keys = spec.traces.map((trace) => {
      const colour = trace.colour === 0 ? 0 : ((trace.colour - 1) % (COLOURS - 1)) + 1;
      const swatch = element("i", { "data-colour": colour, "data-dashed": trace.dashed });
      const value = element("span", { class: "value" });
      const key = { trace, swatch, value, shown: true, toggle: button("", flip, { class: "key" }) };
      function flip() {
        key.shown = !key.shown;
        key.toggle.setAttribute("aria-pressed", String(key.shown));
        onChange();
      }
      key.toggle.setAttribute("aria-pressed", "true");
      key.toggle.append(swatch, trace.name, value);
      return key;
    });
    const title = element("h3", {}, spec.title);
    if (spec.unit) title.append(" ", element("span", { class: "unit" }, spec.unit));
    this.#canvas.setAttribute("aria-label", `Plot of ${title.textContent}`);
    this.plot.append(this.#canvas);
    const legend = element("div", { class: "legend" }, title, ...this.#keys.map((k) => k.toggle));
    this.element = element("div", { class: "chart" }, legend, this.plot);
  }

  /** Where the traces lie, in pixels from the left of the plot. */
  area() {
    return this.#graph?.getArea() ?? { x: 0, w: 1 };
  }

  /**
   * @param {Range} view
   * @param {Tick[]} xTicks
   */
  draw(view, xTicks) {
    const { clientWidth, clientHeight } = this.plot;
    const { logFloor } = this.#spec;
    const keys = [...this.#keys].reverse();
    const shown = keys.map((key) => {
      const seen = decimate(key.shown ? key.trace.series() : NO_SERIES, view, clientWidth);
      if (logFloor) seen.y = seen.y.map((y) => Math.log10(Math.max(y, logFloor)));
      return seen;
    });
    const rows = mergedRows(shown);
    const vertical = verticalScale(shown, this.#spec, Math.max(3, clientHeight / 26));
    this.#decimals = Math.min(decimalsFor(vertical.step / 100), MOST_DECIMALS);
    const grid = getComputedStyle(this.plot).color;
    /** @type {DygraphOptions} */
    const options = {
      dateWindow: [view.from, view.to],
      valueRange: [vertical.from, vertical.to],
      colors: keys.map((key) => getComputedStyle(key.swatch).color),
      gridLineColor: grid,
      axisLineColor: grid,
      drawPoints: shown.every((series) => series.x.length < MOST_DOTS),
      axes: {
        x: { drawAxis: false, ticker: () => xTicks },
        y: { axisLabelWidth: 50, ticker: () => vertical.ticks },
      },
    };
    const file = /** @type {number[][]} */ (
      rows.length > 0 ? rows : [[view.from, ...keys.map(() => null)]]
    );
    const size = `${clientWidth}x${clientHeight}`;
    if (this.#graph && size !== this.#size) this.#graph.resize();
    this.#size = size;
    if (this.#graph) this.#graph.updateOptions({ ...options, file });
    else this.#graph = new Dygraph(this.#canvas, file, { ...this.#fixedOptions(), ...options });
  }

  /**
   * @param {number[]} xs Shows the values there; for two, their difference as well.
   */
  readOut(xs) {
    const text = (/** @type {number} */ y) =>
      this.#spec.logFloor ? significant(y, 3) : fixed(y, this.#decimals);
    for (const { trace, value } of this.#keys) {
      const series = trace.series();
      const values = xs.map((x) => valueAt(series.means ?? series, x));
      const [a, b] = values.map((y) => (series.means ? "≈" : "") + text(y));
      setText(value, b ? `A ${a}  B ${b}  Δ ${text(values[1] - values[0])}` : (a ?? ""));
    }
  }

  destroy() {
    this.#graph?.destroy();
  }

  /** @returns {DygraphOptions} */
  #fixedOptions() {
    // dygraphs takes labels as markup, so it is given numbers in place of the names.
    const traces = [...this.#spec.traces].reverse();
    const styles = traces.map((trace, i) => [i, { strokePattern: trace.dashed ? [6, 4] : null }]);
    return {
      labels: ["x", ...traces.map((_, i) => String(i))],
      series: Object.fromEntries(styles),
      interactionModel: {},
      highlightCircleSize: 0,
      connectSeparatedPoints: true,
      ...PEN,
      pointSize: 2.5,
      gridLineWidth: 1,
      axisLabelFontSize: 11,
      rightGap: 12,
    };
  }
}
