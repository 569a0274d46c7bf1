import { askArchive } from "../../link/archive.js";
import { ApiError } from "../../link/socket.js";
import { attempt, tell } from "../../panel/messages.js";
import { element } from "../../plot/dom.js";
import { runEditor } from "./editor.js";
import { figuresCard } from "./figures.js";
import { runList } from "./list.js";
import { runScope } from "./scope.js";

/** @import {Run} from "../../link/api.js" */

const INVALID_PARAMS = -32602;

/**
 * Another client or the size cap may have deleted it.
 * @param {number} id
 */
async function findRun(id) {
  try {
    return (await askArchive("log.runs", { run: id })).runs[0];
  } catch (error) {
    if (!(error instanceof ApiError) || error.code !== INVALID_PARAMS) throw error;
    tell(`Run ${id} is no longer in the log.`);
    return null;
  }
}

/** @param {import("../../link/bench.js").Bench} bench */
export function runsView(bench) {
  /** @type {number[]} The run that is open, then the one laid over it. */
  let ids = [];
  /** @type {Run[]} */
  let shown = [];
  const show = async () => {
    const wanted = ids;
    const found = await Promise.all(wanted.map(findRun));
    if (wanted !== ids) return;
    shown = found.filter((run) => run !== null);
    ids = shown.map((run) => run.id);
    list.mark(ids);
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
  /** @type {number[]} */
  let listedBefore = [];
  const poll = async () => {
    const listed = (await list.load()).map((run) => run.id);
    const vanished = (/** @type {Run} */ run) =>
      listedBefore.includes(run.id) && !listed.includes(run.id);
    const stale = shown.some((run) => run.state === "live" || vanished(run));
    listedBefore = listed;
    if (ids.length === 0 && listed.length > 0) await choose([listed[0]]);
    else if (stale) await show();
  };
  const side = element("div", { class: "side" }, list.element);
  const view = element("div", { id: "runs", class: "view split" }, side, details);
  return { title: "Runs", element: view, poll };
}
