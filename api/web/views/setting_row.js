import { reasonOf } from "../panel/messages.js";
import { numberInput, options } from "../panel/widgets.js";
import { element, setText } from "../plot/dom.js";
import { unitOf } from "../plot/units.js";

/**
 * @import {Declaration, Value} from "../link/api.js"
 * @import {Bench} from "../link/bench.js"
 */

/** @param {Declaration} declaration */
function inputFor({ type, minimum, maximum, enum: choices }) {
  if (choices) return element("select", {}, ...options(choices));
  if (type === "boolean") return element("input", { type: "checkbox" });
  if (type === "string") return element("input");
  return numberInput({ min: minimum, max: maximum, step: type === "integer" ? 1 : "any" });
}

/**
 * @param {HTMLInputElement | HTMLSelectElement} input
 * @returns {Value}
 */
function valueOf(input) {
  if (input instanceof HTMLSelectElement) return input.value;
  if (input.type === "checkbox") return input.checked;
  if (input.type !== "number") return input.value;
  if (Number.isNaN(input.valueAsNumber)) throw new Error("This takes a number.");
  return input.valueAsNumber;
}

/**
 * One setting's input, made from its declaration. A change applies at once, and the daemon judges it.
 * @param {Bench} bench
 * @param {string} key
 * @param {string} label
 */
export function settingRow(bench, key, label) {
  const row = element("div", { class: "setting" });
  const build = (/** @type {Declaration} */ declaration) => {
    const input = inputFor(declaration);
    const refusal = element("p", { class: "bad", role: "alert" });
    let typing = false;
    const show = () => {
      const value = bench.settings[key];
      if (typing || input.value === value) return;
      if (input instanceof HTMLInputElement && input.type === "checkbox")
        input.checked = value === true;
      else
        input.value = String(
          typeof value === "number" ? Number(value.toPrecision(6)) : (value ?? ""),
        );
    };
    input.name = key;
    input.disabled = declaration.change === "restart";
    input.addEventListener("input", () => (typing = true));
    input.addEventListener("blur", () => (typing = false));
    input.addEventListener("change", async () => {
      try {
        await bench.configure({ [key]: valueOf(input) });
        setText(refusal, "");
      } catch (error) {
        setText(refusal, reasonOf(error));
      }
      typing = false;
      show();
    });
    const unit = element("span", { class: "unit" }, unitOf(key.split(".")[1]));
    const restart = declaration.change === "restart" ? ". Needs a restart" : "";
    row.append(
      element("label", {}, element("span", {}, label, " ", unit), input),
      element("p", { class: "help" }, declaration.description.replaceAll("`", "") + restart),
      refusal,
    );
    return show;
  };
  /** @type {(() => void) | undefined} */
  let show;
  const update = () => {
    if (key in bench.declarations) (show ??= build(bench.declarations[key]))();
  };
  bench.on("settings", update);
  update();
  return row;
}
