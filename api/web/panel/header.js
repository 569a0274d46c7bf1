import { button, element, setText } from "../plot/dom.js";
import { fixed, NO_VALUE } from "../plot/units.js";
import { reasonOf, tell } from "./messages.js";

/**
 * @import {Status} from "../link/api.js"
 * @import {Bench} from "../link/bench.js"
 */

const LINK_WORDS = { connecting: "connecting", offline: "no link", "signed-out": "signed out" };

/** @typedef {[name: string, value: string, unit?: string]} Reading */

/** @type {((status: Partial<Status>, settings: Bench["settings"]) => Reading)[]} */
const READOUTS = [
  ({ speed_rpm }) => ["Speed", fixed(speed_rpm, 1), "rpm"],
  ({ setpoint_rpm, target_rev }) =>
    typeof target_rev === "number"
      ? ["Target", fixed(target_rev, 2), "rev"]
      : ["Setpoint", fixed(setpoint_rpm, 1), "rpm"],
  ({ position_rev }) => ["Position", fixed(position_rev, 2), "rev"],
  ({ duty, duty_limited }) => [duty_limited ? "Duty at limit" : "Duty", fixed(duty, 3)],
  ({ current_a }) => ["Current", fixed(current_a, 2), "A"],
  ({ controller = NO_VALUE }, settings) => [
    "Controller",
    controller,
    settings["control.learning"] === false ? "frozen" : "",
  ],
];

/** @param {Bench} bench */
function stopButton(bench) {
  const stop = () => {
    // Otherwise Space or Enter would press the button that started the motor.
    made.focus();
    bench.call("stop").catch((error) => {
      tell(
        `STOP did not get through. ${reasonOf(error)} Cut the motor's supply if it turns.`,
        "error",
      );
    });
  };
  const made = button("STOP", stop, { id: "stop", "aria-keyshortcuts": "Escape" });
  made.append(element("kbd", { "aria-hidden": "true" }, "Esc"));
  // A press that slides off the button still counts.
  made.addEventListener("pointerdown", stop);
  // A list that is open swallows the press, but not the release.
  for (const type of /** @type {const} */ (["keydown", "keyup"]))
    addEventListener(type, (event) => event.key === "Escape" && !event.repeat && stop(), true);
  return made;
}

/**
 * The state, the main readings and STOP.
 * @param {Bench} bench
 */
export function header(bench) {
  const state = element("div", { id: "state", role: "status" });
  const parts = READOUTS.map(() =>
    ["name", "number", "unit"].map((part) => element("span", { class: part })),
  );
  const readouts = parts.map(([name, value, unit]) =>
    element("div", { class: "readout" }, name, element("span", {}, value, " ", unit)),
  );
  const update = () => {
    const status = bench.link === "online" ? bench.status : null;
    const word = bench.link === "online" ? (status?.state ?? "") : LINK_WORDS[bench.link];
    setText(state, word);
    document.body.dataset.state = status?.state ?? bench.link;
    document.title = `${word} · motord on ${location.host}`;
    READOUTS.forEach((read, i) => {
      const reading = read(status ?? {}, bench.settings);
      parts[i].forEach((part, j) => setText(part, reading[j] ?? ""));
    });
  };
  bench.on("link", update);
  bench.on("status", update);
  update();
  const readings = element("div", { class: "readouts" }, ...readouts);
  return element("div", { class: "front" }, state, readings, stopButton(bench));
}
