import { actingSelect } from "../panel/widgets.js";
import { button, element } from "../plot/dom.js";
import { unitOf } from "../plot/units.js";

/**
 * @import {Column} from "../link/api.js"
 * @typedef {{column: string, name: string, colour: number, dashed?: boolean}} ColumnTrace
 * @typedef {Omit<import("../plot/chart.js").ChartSpec, "traces">} Frame
 * @typedef {Frame & {traces: ColumnTrace[]}} ColumnChart
 */

/** @type {ColumnChart[]} */
export const MOTOR_CHARTS = [
  {
    title: "Speed",
    unit: "rpm",
    leastSpan: 0.2,
    traces: [
      { column: "reference_rpm", name: "reference", colour: 0, dashed: true },
      { column: "speed_rpm", name: "speed", colour: 1 },
    ],
  },
  {
    title: "Error",
    unit: "rpm",
    leastSpan: 0.02,
    traces: [{ column: "control_error_rpm", name: "reference − speed", colour: 2 }],
  },
  {
    title: "Duty",
    unit: "share of the supply",
    leastSpan: 0.02,
    traces: [
      { column: "duty", name: "total", colour: 1 },
      { column: "duty_feedforward", name: "feedforward", colour: 3 },
      { column: "duty_feedback", name: "feedback", colour: 4 },
    ],
  },
];

/**
 * @param {string} column
 * @returns {ColumnChart}
 */
export function chartOf(column) {
  return { title: column, unit: unitOf(column), traces: [{ column, name: column, colour: 5 }] };
}

/**
 * Lets the user add any logged column to the motor's charts.
 * @param {() => void} onChange
 */
export function columnPicker(onChange) {
  /** @type {Set<string>} */
  const added = new Set();
  const select = actingSelect({ "aria-label": "Add a column", class: "add-column" });
  const chips = element("span", { class: "chips" });
  const change = () => {
    const chip = (/** @type {string} */ name) =>
      button(
        `${name} ×`,
        () => {
          added.delete(name);
          select.focus();
          change();
        },
        { "aria-label": `Remove ${name}` },
      );
    chips.replaceChildren(...[...added].map(chip));
    onChange();
  };
  select.addEventListener("change", () => {
    added.add(select.value);
    select.value = "";
    change();
  });
  return {
    tools: [select, chips],
    /** @param {Column[]} columns */
    offer(columns) {
      select.replaceChildren(
        element("option", { value: "" }, "Add a column…"),
        ...columns
          .filter(({ name }) => name !== "t_s")
          .map(({ name, description }) => element("option", { title: description }, name)),
      );
    },
    /** @returns {ColumnChart[]} */
    charts: () => [...MOTOR_CHARTS, ...[...added].map(chartOf)],
  };
}
