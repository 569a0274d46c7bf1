import { askArchive } from "../../link/archive.js";
import { attempt } from "../../panel/messages.js";
import { card, help, row } from "../../panel/widgets.js";
import { button, element, setText } from "../../plot/dom.js";
import { dateText, durationText } from "../../plot/units.js";

/** @import {Run} from "../../link/api.js" */

const RUNS_A_PAGE = 50;

/** @param {Run} run */
export function runTitle({ id, name }) {
  return name ? `${id} · ${name}` : `Run ${id}`;
}

/** @param {(ids: number[]) => unknown} choose Gets the run to open, and any to lay over it. */
export function runList(choose) {
  /** @type {number[]} */
  let ids = [];
  /** @param {number} id */
  function entry(id) {
    const title = element("strong");
    const facts = element("span", { class: "help" });
    const open = button("", () => choose([id]), { class: "open" });
    const overlay = button("Overlay", () => choose(ids[1] === id ? [ids[0]] : [ids[0], id]), {
      "aria-label": `Overlay run ${id}`,
    });
    open.append(title, facts);
    return { item: element("li", { "data-run": id }, open, overlay), title, facts, open, overlay };
  }
  /** @type {Map<number, ReturnType<typeof entry>>} Entries are kept, and with them the focus. */
  let entries = new Map();
  const list = element("ul", { class: "runs" });
  const empty = help();
  /** @type {(number | undefined)[]} Where each page so far began. */
  const pages = [undefined];
  /** @type {number | null} */
  let next = null;

  const mark = (/** @type {number[]} */ chosen) => {
    ids = chosen;
    for (const [id, { open, overlay }] of entries) {
      open.setAttribute("aria-current", String(id === ids[0]));
      overlay.setAttribute("aria-pressed", String(id === ids[1]));
      overlay.hidden = ids.length === 0 || id === ids[0];
    }
  };
  const load = async () => {
    const page = await askArchive("log.runs", { limit: RUNS_A_PAGE, before: pages.at(-1) });
    const before = [...entries.keys()].join();
    entries = new Map(
      page.runs.map((run) => {
        const made = entries.get(run.id) ?? entry(run.id);
        const flags = [run.state !== "ended" && run.state, run.kept && "kept"];
        const facts = [
          dateText(run.started_unix_s).slice(0, -3),
          durationText(run.duration_s),
          run.controller,
        ];
        setText(made.title, runTitle(run));
        setText(made.facts, [...facts, ...flags].filter(Boolean).join(" · "));
        return [run.id, made];
      }),
    );
    if ([...entries.keys()].join() !== before)
      list.replaceChildren(...[...entries.values()].map((made) => made.item));
    setText(empty, entries.size === 0 ? "No runs yet. Each start of the motor makes one." : "");
    next = page.next;
    older.disabled = next === null;
    newer.disabled = pages.length === 1;
    paging.hidden = older.disabled && newer.disabled;
    mark(ids);
    return page.runs;
  };
  const older = button("Older", () => {
    if (next !== null && next !== pages.at(-1)) pages.push(next);
    attempt(load);
  });
  const newer = button("Newer", () => {
    if (pages.length > 1) pages.pop();
    attempt(load);
  });
  const paging = row(newer, older);
  return { element: card("Runs", empty, list, paging), load, mark };
}
