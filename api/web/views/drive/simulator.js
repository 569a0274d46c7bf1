import { attempt } from "../../panel/messages.js";
import { card, field, help, row } from "../../panel/widgets.js";
import { button, element, setText } from "../../plot/dom.js";
import { fixed, withUnit } from "../../plot/units.js";

/**
 * @import {Bench} from "../../link/bench.js"
 * @import {Tether} from "../../link/tether.js"
 */

/**
 * A fifth of the stall torque, which the winding can carry for ever.
 * @param {Bench} bench
 */
function heavyLoadNm({ settings }) {
  const of = (/** @type {string} */ name) => Number(settings[`sim.${name}`]);
  const stallA = Number(settings["motor.stall_current_a"]);
  return Number((0.2 * stallA * of("torque_constant_nm_a") * of("gear_ratio")).toPrecision(2));
}

/**
 * @param {Bench} bench
 * @param {string} key
 * @param {string} name
 */
function slider(bench, key, name) {
  const isTorque = key.endsWith("_nm");
  const input = element("input", { type: "range", name: key });
  const reading = element("span");
  const read = (/** @type {number} */ value) =>
    setText(reading, isTorque ? withUnit(fixed(value, 2), "N·m") : `× ${fixed(value, 1)}`);
  let sliding = false;
  bench.on("settings", () => {
    if (sliding) return;
    const [least, most] = isTorque ? [0, heavyLoadNm(bench)] : [1, 9];
    Object.assign(input, { min: least, max: most, step: ((most - least) / 16).toPrecision(6) });
    input.value = String(bench.settings[key]);
    read(Number(bench.settings[key]));
  });
  input.addEventListener("input", () => {
    sliding = true;
    read(input.valueAsNumber);
  });
  input.addEventListener("change", () => {
    sliding = false;
    attempt(() => bench.configure({ [key]: input.valueAsNumber }));
  });
  return field(name, input, reading);
}

/**
 * Two clicks that show the networks learn a load.
 * @param {Bench} bench
 * @param {Tether} tether
 */
function lesson(bench, tether) {
  const start = async () => {
    const rpm = Math.round(Number(bench.settings["motor.no_load_rpm"]) / 2);
    const values = {
      "control.controller": "rtnn",
      "control.learning": false,
      "sim.inertia_scale": 5,
    };
    const sine = { type: "sine", rpm, amplitude_rpm: rpm / 5, frequency_hz: 1, duration_s: 600 };
    // Both go out now, so that a STOP pressed meanwhile comes after them.
    await Promise.all([bench.configure(values), tether.move("profile.run", { segments: [sine] })]);
  };
  const learn = button("2. Let it learn", () =>
    attempt(() => bench.configure({ "control.learning": true })),
  );
  bench.on("settings", () => {
    learn.disabled = bench.settings["control.learning"] === true;
    learn.classList.toggle("primary", !learn.disabled);
  });
  return [
    help(
      "Run a frozen rtnn with a flywheel. Once it learns, feedforward takes over from feedback and the error shrinks.",
    ),
    row(
      button("1. Run it frozen", () => attempt(start)),
      learn,
    ),
  ];
}

/**
 * @param {Bench} bench
 * @param {Tether} tether
 */
export function simulatorCard(bench, tether) {
  const made = card(
    "Simulated load",
    ...lesson(bench, tether),
    slider(bench, "sim.eccentric_nm", "Lopsided load"),
    slider(bench, "sim.drag_nm", "Brake"),
    slider(bench, "sim.inertia_scale", "Inertia"),
  );
  bench.on("link", () => (made.hidden = !bench.status?.simulated));
  return made;
}
