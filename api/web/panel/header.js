import { button, element, setText } from "../plot/dom.js";
import { fixed, NO_VALUE } from "../plot/units.js";
import { reasonOf, tell } from "./messages.js";

/**
 * @import {Status} from "../link/api.js"
 * @import {Bench} from "../link/bench.js"
 */

const LINK_WORDS = { connecting: "connecting", offline: "no link", "signed-out": "signed out" };

/** @type {[string, string, (status: Status) => string][]} */
const READOUTS = [
  ["Speed", "rpm", (status) => fixed(status.speed_rpm, 1)],
  ["Setpoint", "rpm", (status) => fixed(status.setpoint_rpm, 1)],
  ["Position", "rev", (status) => fixed(status.position_rev, 2)],
  ["Duty", "", (status) => fixed(status.duty, 3)],
  ["Current", "A", (status) => fixed(status.current_a, 2)],
  ["Controller", "", (status) => status.controller],
];

/** @param {Bench} bench */
function stopButton(bench) {
  const stop = () =>
    bench.call("stop").catch((error) => {
      tell(
        `STOP did not get through. ${reasonOf(error)} Cut the motor's supply if it turns.`,
        "error",
      );
    });
  const made = button("STOP", stop, { id: "stop", "aria-keyshortcuts": "Escape" });
  made.append(element("kbd", { "aria-hidden": "true" }, "Esc"));
  // A press that slides off the button still counts.
  made.addEventListener("pointerdown", stop);
  addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && stop(), true);
  return made;
}

/**
 * The state, the main readings and STOP.
 * @param {Bench} bench
 */
export function header(bench) {
  const state = element("div", { id: "state", role: "status" });
  const values = READOUTS.map(() => element("span", { class: "number" }, NO_VALUE));
  const readouts = READOUTS.map(([name, unit], i) =>
    element(
      "div",
      { class: "readout", "data-name": name },
      element("span", { class: "name" }, name),
      element("span", {}, values[i], " ", element("span", { class: "unit" }, unit)),
    ),
  );
  const update = () => {
    const status = bench.link === "online" ? bench.status : null;
    const word = bench.link === "online" ? (status?.state ?? "") : LINK_WORDS[bench.link];
    setText(state, word);
    document.body.dataset.state = status?.state ?? bench.link;
    document.title = `${word} · motord on ${location.host}`;
    READOUTS.forEach(([, , text], i) => setText(values[i], status ? text(status) : NO_VALUE));
    values[3].classList.toggle("bad", status?.duty_limited ?? false);
    setText(readouts[3].children[0], status?.duty_limited ? "Duty at limit" : "Duty");
  };
  bench.on("link", update);
  bench.on("status", update);
  update();
  const readings = element("div", { class: "readouts" }, ...readouts);
  return element("div", { class: "front" }, state, readings, stopButton(bench));
}
