import { attempt, tell } from "../../panel/messages.js";
import {
  actingSelect,
  card,
  checkField,
  field,
  form,
  help,
  numberInput,
  options,
  row,
} from "../../panel/widgets.js";
import { button, element, setText } from "../../plot/dom.js";
import { fixed } from "../../plot/units.js";

/**
 * @import {Bench} from "../../link/bench.js"
 * @import {Move, Tether} from "../../link/tether.js"
 * @typedef {{label: string, method: Move, parameter: string, presets: (rpm: number) => number[]}} Mode
 */

/** @type {Mode[]} */
const MODES = [
  {
    label: "Speed (rpm)",
    method: "speed.set",
    parameter: "rpm",
    presets: (noLoadRpm) =>
      [-0.5, 0, 0.1, 0.25, 0.5, 0.75].map((share) => Number((share * noLoadRpm).toPrecision(1))),
  },
  { label: "Position (rev)", method: "position.set", parameter: "rev", presets: () => [] },
  { label: "Duty (−1 to 1)", method: "duty.set", parameter: "duty", presets: () => [] },
];

/** @param {Bench} bench */
function controllerField(bench) {
  const key = "control.controller";
  const select = actingSelect({ name: "controller" });
  // Only a change is shown, so that a list that is open stays as the user has it.
  let shown = "";
  bench.on("link", () => {
    select.replaceChildren(...options(bench.declarations[key]?.enum ?? []));
    shown = "";
  });
  bench.onStatus(({ controller }) => {
    if (controller !== shown) select.value = shown = controller;
  });
  select.addEventListener("change", async () => {
    await attempt(() => bench.configure({ [key]: select.value }));
    shown = "";
  });
  return field("Controller", select);
}

/**
 * @param {Bench} bench
 * @param {Tether} tether
 */
export function setpointCard(bench, tether) {
  const kind = element("select", { name: "mode" }, ...options(MODES.map((mode) => mode.label)));
  const value = numberInput({ name: "setpoint" });
  const presets = element("div", {
    class: "presets joined",
    role: "group",
    "aria-label": "Run at",
  });
  const go = () => {
    const { method, parameter } = MODES[kind.selectedIndex];
    return tether.move(method, { [parameter]: value.valueAsNumber });
  };
  const offerPresets = () => {
    const levels = new Set(
      MODES[kind.selectedIndex].presets(Number(bench.settings["motor.no_load_rpm"])),
    );
    const preset = (/** @type {number} */ level) =>
      button(
        fixed(level, Number.isInteger(level) ? 0 : 2),
        () => {
          value.valueAsNumber = level;
          attempt(go);
        },
        { title: `Run at ${level} rpm` },
      );
    presets.replaceChildren(...[...levels].map(preset));
    presets.hidden = levels.size === 0;
  };
  kind.addEventListener("change", () => {
    value.value = "";
    offerPresets();
  });
  bench.on("link", offerPresets);

  const leave = element("input", { type: "checkbox", name: "leave-running", autocomplete: "off" });
  leave.addEventListener("change", () => {
    tether.leaveRunning(leave.checked);
    if (!leave.checked && !tether.holds && bench.status?.state === "running")
      tell(
        "The motor runs on: it is not following this page. Press Run to take it over, or STOP.",
        "error",
      );
  });
  const fate = help();
  bench.onStatus(({ state }) => {
    const moving = state === "running" || state === "tuning";
    const text = tether.holds
      ? "The motor stops if this page closes or loses its link."
      : "The motor does not depend on this page.";
    setText(fate, moving ? text : "The drive is off.");
  });
  return card(
    "Setpoint",
    row(controllerField(bench), field("Control", kind)),
    form(go, row(field("Setpoint", value), element("button", { class: "primary" }, "Run"))),
    presets,
    checkField(leave, "Leave it running when this page closes"),
    fate,
  );
}
