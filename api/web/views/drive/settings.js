import { attempt, tell } from "../../panel/messages.js";
import { card, field, help, options, row } from "../../panel/widgets.js";
import { button, element } from "../../plot/dom.js";
import { settingRow } from "../setting_row.js";

/**
 * Forms for every setting, by group. The group follows the controller.
 * @param {import("../../link/bench.js").Bench} bench
 */
export function settingsCard(bench) {
  const group = element("select", { name: "group" });
  /** @type {Map<string, HTMLElement>} */
  const forms = new Map();
  const shown = element("div");
  const show = () => {
    const keys = Object.keys(bench.declarations).filter((key) => key.startsWith(`${group.value}.`));
    const rows = () => keys.map((key) => settingRow(bench, key, key.split(".")[1]));
    const form = forms.get(group.value) ?? element("div", { class: "settings" }, ...rows());
    forms.set(group.value, form);
    shown.replaceChildren(form);
  };
  group.addEventListener("change", show);
  let followed = "";
  bench.onStatus(({ controller, simulated }) => {
    if (controller === followed) return;
    followed = controller;
    const groups = new Set(Object.keys(bench.declarations).map((key) => key.split(".")[0]));
    if (!simulated) groups.delete("sim");
    group.replaceChildren(...options([...groups]));
    const own = controller.replaceAll("-", "_");
    group.value = groups.has(own) ? own : "reference";
    show();
  });
  const save = async () => {
    const { saved } = await bench.call("config.save");
    tell(saved.length > 0 ? `Saved ${saved.join(", ")}.` : "No setting has been changed.");
  };
  return card(
    "Gains and settings",
    help("Enter applies a value. It lasts until motord ends, unless you save."),
    row(
      field("Group", group),
      button("Save", () => attempt(save)),
    ),
    shown,
  );
}
