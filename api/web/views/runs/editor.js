import { askArchive } from "../../link/archive.js";
import { attempt, tell } from "../../panel/messages.js";
import {
  card,
  carefulButton,
  checkField,
  controls,
  field,
  form,
  row,
} from "../../panel/widgets.js";
import { element, setText } from "../../plot/dom.js";
import { downloadButton } from "./download.js";

/** @import {Run} from "../../link/api.js" */

/**
 * Names, keeps, deletes or downloads the run that is open.
 * @param {import("../../link/bench.js").Bench} bench
 * @param {{onChange: () => unknown, onDelete: () => unknown}} listeners
 */
export function runEditor(bench, { onChange, onDelete }) {
  /** @type {Run} */
  let run;
  const name = element("input", { name: "name", maxlength: 200 });
  const notes = element("textarea", { name: "notes", rows: 4, maxlength: 4096 });
  const kept = element("input", { type: "checkbox", name: "kept" });
  const update = async (/** @type {object} */ changes) => {
    await askArchive("log.update", { run: run.id, ...changes });
    await onChange();
  };
  const save = async () => {
    await update({ name: name.value, notes: notes.value });
    tell(`Saved the name and notes of run ${run.id}.`);
  };
  kept.addEventListener("change", async () => {
    await attempt(() => update({ kept: kept.checked }));
    kept.checked = run.kept;
  });
  const remove = carefulButton("Delete", async () => {
    await askArchive("log.delete", { run: run.id });
    await onDelete();
  });
  const fields = form(
    save,
    field("Name", name),
    field("Notes", notes),
    checkField(kept, "Keep it when the log is full"),
    row(element("button", { class: "primary" }, "Save"), remove),
  );
  const made = card("Run", controls(bench, fields), row(downloadButton(() => run)));
  return {
    element: made,
    /** @param {Run} next */
    show(next) {
      // A run in progress is shown again each second, which must not undo typing.
      if (next.id !== run?.id || next.name !== run.name) name.value = next.name;
      if (next.id !== run?.id || next.notes !== run.notes) notes.value = next.notes;
      run = next;
      kept.checked = run.kept;
      remove.disabled = run.kept || run.state === "live";
      setText(made.children[0], `Run ${run.id}`);
    },
  };
}
