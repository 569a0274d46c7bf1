// Draws one of motorctl's self-contained reports from the data in its page.
import { linearAxis, logAxis, timeAxis } from "./axes.js";
import { element, table } from "./dom.js";
import { Scope } from "./scope.js";
import { setTheme } from "./theme.js";
import { unitOf } from "./units.js";

/**
 * @typedef {object} ReportTrace
 * @property {string} name
 * @property {number[] | {first: number, step: number}} x
 * @property {(number | null)[]} y
 * @property {boolean} [dashed]
 * @property {number} [colour]
 * @typedef {object} Figure
 * @property {string} x_label
 * @property {string} x_unit
 * @property {boolean} [log_x]
 * @property {{title: string, unit?: string, traces: ReportTrace[]}[]} charts
 * @typedef {object} Report
 * @property {string} title
 * @property {string[]} [notes]
 * @property {{heading_row: boolean, rows: string[][]}[]} tables
 * @property {Figure[]} figures
 */

/**
 * @param {ReportTrace} trace
 * @param {boolean | undefined} logX
 */
function seriesOf({ x, y }, logX) {
  const xs = Array.isArray(x) ? x : y.map((_, i) => x.first + i * x.step);
  const skipped = logX ? xs.filter((value) => value <= 0).length : 0;
  return {
    x: Float64Array.from(xs.slice(skipped), (value) => (logX ? Math.log10(value) : value)),
    y: Float64Array.from(y.slice(skipped), (value) => value ?? NaN),
  };
}

/** @param {Figure} figure */
function axisOf({ x_label, x_unit, log_x }) {
  if (log_x) return logAxis(x_label, x_unit);
  return x_unit === "s" ? timeAxis(x_label) : linearAxis(x_label, x_unit);
}

/** @param {Figure} figure */
function drawFigure(figure) {
  const extent = { from: Infinity, to: -Infinity };
  let longest = 1;
  const charts = figure.charts.map(({ title, unit, traces }) => ({
    title,
    unit: unit ?? unitOf(title),
    traces: traces.map((trace, i) => {
      const series = seriesOf(trace, figure.log_x);
      extent.from = Math.min(extent.from, series.x[0] ?? Infinity);
      extent.to = Math.max(extent.to, series.x[series.x.length - 1] ?? -Infinity);
      longest = Math.max(longest, series.x.length);
      const { name, dashed, colour = i + 1 } = trace;
      return { name, dashed, colour, series: () => series };
    }),
  }));
  if (!Number.isFinite(extent.from)) extent.from = 0;
  if (!(extent.to > extent.from)) extent.to = extent.from + 1;
  const scope = new Scope({
    axis: axisOf(figure),
    extent: () => extent,
    leastSpan: () => (extent.to - extent.from) / longest,
  });
  scope.setCharts(charts);
  return element("section", { class: "card" }, scope.element);
}

/** @param {Report["tables"][number]} given */
function drawTable({ heading_row, rows }) {
  const drawn = heading_row ? table(rows[0], rows.slice(1)) : table(null, rows);
  return element("section", { class: "card" }, drawn);
}

/** @type {Report} */
const report = JSON.parse(document.getElementById("report")?.textContent ?? "");
setTheme(null);
document.body.append(
  element(
    "main",
    { class: "report" },
    element("h1", {}, report.title),
    ...(report.notes ?? []).map((note) => element("p", {}, note)),
    element("div", { class: "tables" }, ...report.tables.map(drawTable)),
    ...report.figures.map(drawFigure),
  ),
);
