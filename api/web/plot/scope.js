import { Chart } from "./chart.js";
import { Cursors } from "./cursors.js";
import { button, element, setText } from "./dom.js";
import { listenToGestures, zoom } from "./gestures.js";

/**
 * @import {Axis} from "./axes.js"
 * @import {ChartSpec} from "./chart.js"
 * @import {Range} from "./series.js"
 * @typedef {object} ScopeSource
 * @property {Axis} axis
 * @property {() => Range} extent All that there is to see.
 * @property {() => number} leastSpan Zooming stops here.
 * @property {() => Range} [home] What shows unzoomed; by default the extent.
 * @property {() => number} [now] The axis counts from here, and the legend shows its values.
 * @property {() => void} [onHold] The user wants the data to stand still.
 * @property {(view: Range) => void} [onView]
 */

const HINT = "Drag to zoom, Shift-drag to pan, double-click to fit. Keys: + − ← → 0";
const READOUT_PERIOD_MS = 200;

// Charts on one x axis, with zoom and cursors.
export class Scope {
  /** @type {Chart[]} */
  #charts = [];
  /** @type {Range | null} */
  #zoomed = null;
  /** @type {number | null} */
  #hovered = null;
  #frameRequested = false;
  #nextReadoutMs = 0;
  #stack = element("div", { class: "stack", tabindex: 0, role: "group", "aria-label": HINT });
  #overlay = element("div", { class: "overlay" });
  #labels = element("div", { class: "labels", "aria-hidden": "true" });
  #hairline = element("div", { class: "hairline", hidden: true });
  #axisTitle = element("span", { class: "axis-title" });
  #position = element("span", { class: "position" });
  #cursors = new Cursors(this.#overlay, () => this.refresh());
  #cursorButton = button("Cursors", () => this.#showCursors(this.#cursors.xs.length === 0));
  #source;

  /**
   * @param {ScopeSource} source
   * @param {Node[]} tools Go first in the toolbar.
   */
  constructor(source, tools = []) {
    this.#source = source;
    /** @type {import("./gestures.js").Navigator} */
    const navigator = {
      reframe: (from, to) => this.#reframe(from, to),
      fit: () => this.#show(null),
      hold: () => source.onHold?.(),
      hover: (share) => {
        this.#hovered = share;
        if (this.#charts.length > 0) this.#readOut();
      },
    };
    listenToGestures(this.#stack, this.#overlay, navigator);
    this.#overlay.append(this.#hairline);
    const zooms = element(
      "div",
      { class: "joined" },
      button("+", () => zoom(navigator, 0.5), { "aria-label": "Zoom in" }),
      button("−", () => zoom(navigator, 2), { "aria-label": "Zoom out" }),
      button("Fit", navigator.fit),
    );
    this.element = element(
      "div",
      { class: "scope" },
      element("div", { class: "toolbar" }, ...tools, zooms, this.#cursorButton),
      this.#stack,
      this.#labels,
      element(
        "footer",
        {},
        element("span", { class: "hint" }, HINT),
        this.#axisTitle,
        this.#position,
      ),
    );
    this.#showCursors(false);
    new ResizeObserver(() => this.refresh()).observe(this.#stack);
    addEventListener("themechange", () => this.refresh());
  }

  /** @param {ChartSpec[]} specs */
  setCharts(specs) {
    for (const chart of this.#charts) chart.destroy();
    this.#charts = specs.map((spec) => new Chart(spec, () => this.refresh()));
    this.#stack.replaceChildren(...this.#charts.map((chart) => chart.element), this.#overlay);
    this.refresh();
  }

  view() {
    return this.#zoomed ?? this.#source.home?.() ?? this.#source.extent();
  }

  reset() {
    this.#showCursors(false);
    this.#show(null);
  }

  /** Draws again at the next frame, with the legend's values. */
  refresh() {
    this.#nextReadoutMs = 0;
    this.scroll();
  }

  /** The same for data that stream in, whose values are renewed no faster than can be read. */
  scroll() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      this.#frameRequested = false;
      if (this.#charts.length > 0 && this.#stack.clientWidth > 0) this.#draw();
    });
  }

  /** @param {boolean} shown */
  #showCursors(shown) {
    if (shown) this.#source.onHold?.();
    this.#cursors.show(shown);
    this.#cursorButton.setAttribute("aria-pressed", String(shown));
    this.refresh();
  }

  /** @param {Range | null} zoomed */
  #show(zoomed) {
    this.#zoomed = zoomed;
    this.#source.onView?.(this.view());
    this.refresh();
  }

  /**
   * @param {number} fromShare
   * @param {number} toShare
   */
  #reframe(fromShare, toShare) {
    this.#source.onHold?.();
    const { from, to } = this.view();
    const extent = this.#source.extent();
    const wanted = Math.max((toShare - fromShare) * (to - from), this.#source.leastSpan());
    const span = Math.min(wanted, extent.to - extent.from);
    const middle = from + ((fromShare + toShare) / 2) * (to - from);
    const start = Math.min(Math.max(middle - span / 2, extent.from), extent.to - span);
    this.#show({ from: start, to: start + span });
  }

  /** The view as the axis labels it. */
  #labelled() {
    const origin = this.#source.now?.() ?? 0;
    const { from, to } = this.view();
    return { origin, from: from - origin, to: to - origin };
  }

  /** @param {number} x */
  #describe(x) {
    const labelled = this.#labelled();
    return this.#source.axis.text(x - labelled.origin, labelled);
  }

  #draw() {
    const view = this.view();
    const labelled = this.#labelled();
    const ticks = this.#source.axis
      .ticks(labelled, Math.max(5, this.#stack.clientWidth / 90))
      .map(({ v, label }) => ({ v: v + labelled.origin, label }));
    for (const chart of this.#charts) chart.draw(view, ticks);
    const area = this.#charts[0].area();
    for (const { style } of [this.#overlay, this.#labels]) {
      style.left = `${area.x}px`;
      style.width = `${area.w}px`;
    }
    this.#overlay.style.top = `${this.#charts[0].plot.offsetTop}px`;
    this.#labels.replaceChildren(
      ...ticks.map(({ v, label }) => {
        const made = element("span", {}, label);
        made.style.left = `${(100 * (v - view.from)) / (view.to - view.from)}%`;
        return made;
      }),
    );
    this.#cursors.draw(view, (x) => this.#describe(x));
    setText(this.#axisTitle, this.#source.axis.title(labelled));
    if (performance.now() >= this.#nextReadoutMs) this.#readOut();
  }

  #readOut() {
    this.#nextReadoutMs = performance.now() + READOUT_PERIOD_MS;
    const { from, to } = this.view();
    const measuring = this.#cursors.xs.length > 0;
    const hovered = measuring ? null : this.#hovered;
    this.#hairline.hidden = hovered === null;
    let xs = this.#source.now ? [this.#source.now()] : [];
    let position = "";
    if (measuring) {
      xs = this.#cursors.xs;
      const [a, b] = xs.map((x) => this.#describe(x));
      position = `A ${a}  B ${b}  Δ ${this.#source.axis.distance(xs[0], xs[1])}`;
    } else if (hovered !== null) {
      this.#hairline.style.left = `${100 * hovered}%`;
      xs = [from + hovered * (to - from)];
      position = this.#describe(xs[0]);
    }
    setText(this.#position, position);
    for (const chart of this.#charts) chart.readOut(xs);
  }
}
