import { card } from "../../panel/widgets.js";
import { element, table } from "../../plot/dom.js";
import {
  countText,
  dateText,
  durationText,
  fixed,
  NO_VALUE,
  significant,
  unitOf,
  withUnit,
} from "../../plot/units.js";
import { runTitle } from "./list.js";

/** @import {Run} from "../../link/api.js" */

/** @type {[string, (run: Run) => string][]} */
const FIGURES = [
  ["Started", (run) => dateText(run.started_unix_s)],
  [
    "Duration",
    (run) => durationText(run.duration_s) + (run.state === "ended" ? "" : `, ${run.state}`),
  ],
  ["Controller", (run) => run.controller],
  ["RMS error", (run) => withUnit(significant(run.rms_error_rpm, 3), "rpm")],
  ["Peak speed", (run) => withUnit(fixed(run.peak_speed_rpm, 2), "rpm")],
  ["Peak duty", (run) => fixed(run.peak_duty, 3)],
  ["Worst lateness", (run) => withUnit(fixed(run.worst_late_us, 1), "µs")],
  ["Samples", (run) => `${countText(run.samples)} at ${countText(run.rate_hz)} Hz`],
  ["Missed ticks", (run) => countText(run.missed)],
  ["Samples dropped or removed", (run) => countText(run.dropped + run.removed)],
];

/**
 * The settings in which the runs differed at their starts.
 * @param {Run[]} runs
 */
function differences(runs) {
  const keys = new Set(runs.flatMap((run) => Object.keys(run.settings ?? {})));
  keys.delete("control.controller");
  return [...keys]
    .filter((key) => runs.some((run) => run.settings?.[key] !== runs[0].settings?.[key]))
    .map((key) => [
      key,
      ...runs.map(({ settings }) => {
        const value = settings?.[key] ?? NO_VALUE;
        return typeof value === "number"
          ? withUnit(significant(value), unitOf(key))
          : String(value);
      }),
    ]);
}

export function figuresCard() {
  const holder = element("div", { id: "figures" });
  return {
    element: card("Figures", holder),
    /** @param {Run[]} runs */
    show(runs) {
      const titles = runs.map((run, i) =>
        element("span", {}, element("span", { "data-colour": i + 1 }, "● "), runTitle(run)),
      );
      const rows = FIGURES.map(([name, text]) => [name, ...runs.map(text)]);
      holder.replaceChildren(table(["", ...titles], [...rows, ...differences(runs)]));
    },
  };
}
