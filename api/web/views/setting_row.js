import { reasonOf } from "../panel/messages.js";
import { form, help, numberInput, options } from "../panel/widgets.js";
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
 * @param {Bench} bench
 * @param {string} key
 * @param {string} label
 */
function settingForm(bench, key, label) {
  const declaration = bench.declarations[key];
  const input = inputFor(declaration);
  const box = input instanceof HTMLInputElement && input.type === "checkbox" ? input : null;
  const apply = element("button", { class: "primary", hidden: true }, "Apply");
  const refusal = element("p", { class: "bad", role: "alert" });
  const show = () => {
    const value = bench.settings[key];
    if (!apply.hidden || input.value === value) return;
    if (box) box.checked = value === true;
    else
      input.value = String(
        typeof value === "number" ? Number(value.toPrecision(6)) : (value ?? ""),
      );
  };
  const endEdit = () => {
    apply.hidden = true;
    show();
  };
  const submit = async () => {
    try {
      await bench.configure({ [key]: valueOf(input) });
      setText(refusal, "");
    } catch (error) {
      setText(refusal, reasonOf(error));
    }
    endEdit();
  };
  input.name = key;
  input.disabled = declaration.change === "restart";
  input.addEventListener("input", () => (box ? submit() : (apply.hidden = false)));
  addEventListener("keydown", (event) => event.key === "Escape" && endEdit());
  const unit = element("span", { class: "unit" }, unitOf(key.split(".")[1]));
  const restart = declaration.change === "restart" ? ". Needs a restart" : "";
  const made = form(
    submit,
    element("label", {}, element("span", {}, label, " ", unit), input),
    element(
      "div",
      { class: "meaning" },
      help(declaration.description.replaceAll("`", "") + restart),
      apply,
    ),
    refusal,
  );
  made.noValidate = true; // The daemon judges the value, and words the refusal.
  bench.on("settings", show);
  show();
  return made;
}

/**
 * One setting's input, made from its declaration once that is known.
 * @param {Bench} bench
 * @param {string} key
 * @param {string} label
 */
export function settingRow(bench, key, label) {
  const row = element("div", { class: "setting" });
  const fill = () => {
    if (!row.firstChild && key in bench.declarations) row.append(settingForm(bench, key, label));
  };
  bench.on("settings", fill);
  fill();
  return row;
}
