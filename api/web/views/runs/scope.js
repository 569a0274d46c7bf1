import { attempt } from "../../panel/messages.js";
import { timeAxis } from "../../plot/axes.js";
import { element } from "../../plot/dom.js";
import { Scope } from "../../plot/scope.js";
import { NO_SERIES } from "../../plot/series.js";
import { columnPicker } from "../motor_charts.js";
import { readSamples } from "./samples.js";

/**
 * @import {Run} from "../../link/api.js"
 * @import {ColumnChart, ColumnTrace} from "../motor_charts.js"
 * @import {Samples} from "./samples.js"
 */

/**
 * Overlaid runs are told apart by colour, so the duty's parts give way.
 * @param {ColumnChart} chart
 * @param {Run[]} runs
 * @returns {(ColumnTrace & {id: number})[]}
 */
function tracesOf({ traces }, runs) {
  if (runs.length === 1) return traces.map((trace) => ({ ...trace, id: runs[0].id }));
  const main = traces.find((trace) => !trace.dashed);
  return runs.flatMap(({ id }, i) =>
    traces
      .filter((trace) => trace === main || trace.dashed)
      .map((trace) => ({
        ...trace,
        id,
        colour: i + 1,
        name: `run ${id}${trace.dashed ? ` ${trace.name}` : ""}`,
      })),
  );
}

/**
 * Plots stored runs, and fetches more detail as the view narrows.
 * @param {import("../../link/bench.js").Bench} bench
 */
export function runScope(bench) {
  /** @type {Run[]} */
  let runs = [];
  /** @type {Map<number, Samples>} Of all of each run, to show until the detail has come. */
  let wholes = new Map();
  /** @type {Map<number, Samples>} */
  let details = new Map();
  let wholeIsStale = false;
  let viewIsStale = false;
  let reading = false;

  const tickS = () => Math.max(...runs.map((run) => 1 / run.rate_hz), 1e-4);
  const extent = () => ({
    from: 0,
    to: Math.max(...runs.map((run) => run.duration_s), 5 * tickS()),
  });
  const read = async (/** @type {import("../../plot/series.js").Range} */ range) => {
    const columns = picker.charts().flatMap((chart) => chart.traces.map((trace) => trace.column));
    const one = async (/** @type {Run} */ run) =>
      /** @type {const} */ ([run.id, await readSamples(run, columns, range)]);
    return new Map(await Promise.all(runs.map(one)));
  };
  // One read at a time: views that were passed through meanwhile are never fetched.
  const catchUp = async () => {
    if (reading) return;
    reading = true;
    while (wholeIsStale || viewIsStale) {
      const whole = wholeIsStale;
      wholeIsStale = viewIsStale = false;
      await attempt(async () => {
        if (whole) wholes = await read(extent());
        const { from, to } = scope.view();
        const margin = (to - from) / 4 + tickS();
        const zoomed = to - from < extent().to;
        details = zoomed ? await read({ from: from - margin, to: to + margin }) : new Map();
      });
      scope.refresh();
    }
    reading = false;
  };
  const seriesOf = (/** @type {number} */ id, /** @type {string} */ column) => {
    const { from, to } = scope.view();
    const detail = details.get(id);
    const covers = detail && detail.range.from <= from && detail.range.to >= to;
    return (covers ? detail : wholes.get(id))?.series.get(column) ?? NO_SERIES;
  };
  const layOut = () => {
    scope.setCharts(
      picker.charts().map((chart) => ({
        ...chart,
        traces: tracesOf(chart, runs).map((trace) => ({
          ...trace,
          series: () => seriesOf(trace.id, trace.column),
        })),
      })),
    );
  };
  const picker = columnPicker(() => {
    layOut();
    wholeIsStale = true;
    catchUp();
  });
  bench.on("link", () => picker.offer(bench.columns));
  const scope = new Scope(
    {
      axis: timeAxis("Time in the run"),
      extent,
      leastSpan: () => 5 * tickS(),
      onView() {
        viewIsStale = true;
        catchUp();
      },
    },
    picker.tools,
  );
  return {
    element: element("section", { class: "card screen", "aria-label": "Plots" }, scope.element),
    /** @param {Run[]} next */
    show(next) {
      const [ids, idsBefore] = [next, runs].map((list) => list.map((run) => run.id));
      runs = next;
      wholeIsStale = true;
      if (ids.join() !== idsBefore.join()) layOut();
      if (ids[0] !== idsBefore[0]) scope.reset();
      return catchUp();
    },
  };
}
