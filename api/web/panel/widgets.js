import { button, element } from "../plot/dom.js";
import { attempt } from "./messages.js";

/**
 * @import {Bench} from "../link/bench.js"
 * @import {Child} from "../plot/dom.js"
 */

/**
 * @param {string} title
 * @param {...Child} children
 */
export function card(title, ...children) {
  const heading = element("h2", {}, title);
  return element("section", { class: "card", "aria-label": title }, heading, ...children);
}

/** @param {...Child} children */
export function row(...children) {
  return element("div", { class: "row" }, ...children);
}

/** @param {string} text */
export function help(text = "") {
  return element("p", { class: "help" }, text);
}

/**
 * @param {string} name
 * @param {HTMLElement} input
 * @param {Child} [unit]
 */
export function field(name, input, unit = "") {
  const caption = element("span", {}, name, " ", element("span", { class: "unit" }, unit));
  return element("label", { class: "field" }, caption, input);
}

/**
 * @param {HTMLInputElement} box
 * @param {string} text
 */
export function checkField(box, text) {
  return element("label", { class: "check" }, box, text);
}

/** @param {Record<string, string | number | boolean | undefined>} attributes */
export function numberInput(attributes) {
  return element("input", { type: "number", step: "any", required: true, ...attributes });
}

/**
 * A list whose every change does something. Keys open it, where they would step through it.
 * @param {Record<string, string>} attributes
 */
export function actingSelect(attributes) {
  const select = element("select", attributes);
  select.addEventListener("keydown", (event) => {
    const steps =
      /^(Arrow|Page|Home$|End$|\S$)/.test(event.key) && !event.ctrlKey && !event.metaKey;
    if (!steps || !select.showPicker) return;
    event.preventDefault();
    select.showPicker();
  });
  return select;
}

/** @param {string[]} choices */
export function options(choices) {
  return choices.map((choice) => element("option", {}, choice));
}

/**
 * @param {() => unknown} action
 * @param {...Child} children
 */
export function form(action, ...children) {
  const made = element("form", { autocomplete: "off" }, ...children);
  made.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(action);
  });
  return made;
}

/**
 * Asks for a second click. A browser's own dialog would block STOP.
 * @param {string} label
 * @param {() => unknown} action
 */
export function carefulButton(label, action) {
  const disarm = () => {
    made.textContent = label;
    made.classList.remove("armed");
  };
  const made = button(label, () => {
    if (made.classList.toggle("armed")) {
      made.textContent = `${label} for good?`;
      setTimeout(disarm, 4000);
    } else {
      disarm();
      attempt(action);
    }
  });
  return made;
}

/**
 * Holds controls that need the link and the control token.
 * @param {Bench} bench
 * @param {...Child} children
 */
export function controls(bench, ...children) {
  const made = element("fieldset", {}, ...children);
  const update = () => (made.disabled = bench.link !== "online" || !bench.mayControl);
  bench.on("link", update);
  update();
  return made;
}
