import { askArchive } from "../../link/archive.js";
import { attempt } from "../../panel/messages.js";
import { element } from "../../plot/dom.js";
import { runEditor } from "./editor.js";
import { figuresCard } from "./figures.js";
import { runList } from "./list.js";
import { runScope } from "./scope.js";

/** @import {Run} from "../../link/api.js" */

/** @param {import("../../link/bench.js").Bench} bench */
export function runsView(bench) {
  /** @type {number[]} The run that is open, then the one laid over it. */
  let ids = [];
  /** @type {Run[]} */
  let shown = [];
  const show = async () => {
    const wanted = ids;
    const pages = await Promise.all(wanted.map((run) => askArchive("log.runs", { run })));
    if (wanted !== ids) return;
    shown = pages.map((page) => page.runs[0]);
    details.hidden = shown.length === 0;
    figures.show(shown);
    if (shown.length > 0) editor.show(shown[0]);
    await scope.show(shown);
  };
  const choose = (/** @type {number[]} */ chosen) => {
    ids = chosen;
    list.mark(ids);
    return attempt(show);
  };
  const list = runList(choose);
  const scope = runScope(bench);
  const figures = figuresCard();
  const editor = runEditor(bench, {
    onChange: () => Promise.all([list.load(), show()]),
    onDelete: async () => choose((await list.load()).slice(0, 1).map((run) => run.id)),
  });
  const details = element(
    "div",
    { class: "details", hidden: true },
    scope.element,
    element("div", { class: "cards" }, figures.element, editor.element),
  );
  const poll = async () => {
    const [latest] = await list.load();
    if (ids.length === 0 && latest) await choose([latest.id]);
    else if (shown.some((run) => run.state === "live")) await show();
  };
  const side = element("div", { class: "side" }, list.element);
  const view = element("div", { id: "runs", class: "view split" }, side, details);
  return { title: "Runs", element: view, poll };
}
