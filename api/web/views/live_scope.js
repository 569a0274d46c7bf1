import { timeAxis } from "../plot/axes.js";
import { button, element } from "../plot/dom.js";
import { Scope } from "../plot/scope.js";

/**
 * @import {Bench} from "../link/bench.js"
 * @import {History} from "../link/history.js"
 * @import {ColumnChart} from "./motor_charts.js"
 */

const WINDOWS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 60, 120];

/**
 * A scope that follows the motor until it is paused, zoomed or measured.
 * @param {Bench} bench
 * @param {number} windowS
 * @param {Node[]} tools
 */
export function liveScope(bench, windowS, tools = []) {
  /** @type {History | null} */
  let paused = null;
  const history = () => paused ?? bench.history;
  const span = element(
    "select",
    { "aria-label": "Time shown" },
    ...WINDOWS_S.map((s) => element("option", { value: s, selected: s === windowS }, `${s} s`)),
  );
  const pause = button("Pause", () => setPaused(!paused), {
    "aria-pressed": "false",
    class: "pause",
  });
  const home = () => ({ from: history().latestS() - Number(span.value), to: history().latestS() });
  const scope = new Scope(
    {
      axis: timeAxis("Time"),
      extent: () => ({ from: Math.min(history().earliestS(), home().from), to: home().to }),
      home,
      now: () => history().latestS(),
      leastSpan: () => 5 / history().rateHz,
      onHold: () => setPaused(true),
    },
    [pause, span, ...tools],
  );
  /** @param {boolean} on */
  function setPaused(on) {
    if (on === (paused !== null)) return;
    paused = on ? bench.history.copy() : null;
    pause.textContent = on ? "Resume" : "Pause";
    pause.setAttribute("aria-pressed", String(on));
    if (!on) scope.reset();
  }
  span.addEventListener("change", () => scope.reset());
  bench.on("link", () => {
    const keptS = bench.history.keptRows / bench.history.rateHz;
    for (const option of span.options) option.disabled = Number(option.value) > keptS;
  });
  bench.on("ticks", () => paused || scope.scroll());
  return {
    element: element("section", { class: "card screen", "aria-label": "Plots" }, scope.element),
    /** @param {ColumnChart[]} charts */
    show(charts) {
      scope.setCharts(
        charts.map((chart) => ({
          ...chart,
          traces: chart.traces.map((trace) => ({
            ...trace,
            series: () => history().series(trace.column),
          })),
        })),
      );
    },
  };
}
