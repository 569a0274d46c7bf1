import { askArchive } from "../link/archive.js";
import { attempt } from "../panel/messages.js";
import { card, help, row } from "../panel/widgets.js";
import { button, element, table } from "../plot/dom.js";
import { bytesText, countText, dateText, fixed, withUnit } from "../plot/units.js";
import { histogram } from "./bars.js";

/** @import {BenchEvent, Durations, Status} from "../link/api.js" */

const EVENTS_A_PAGE = 50;

/**
 * @param {string} text
 * @param {boolean} bad
 */
function reading(text, bad) {
  return element("span", { class: bad ? "bad" : undefined }, bad ? `⚠ ${text}` : text);
}

const trouble = (/** @type {number} */ count) => reading(countText(count), count > 0);
const granted = (/** @type {boolean} */ yes) => reading(yes ? "yes" : "no", !yes);

/**
 * @param {number} share
 * @param {string} text
 */
function gauge(share, text) {
  return row(element("meter", { value: share, high: 0.9, optimum: 0, "aria-label": text }), text);
}

/**
 * @param {string} title
 * @param {string} meaning
 * @param {Durations} durations
 */
function durationCard(title, meaning, { median, p99, p999, max, bins = [] }) {
  const [first, ...rest] = [median, p99, p999, max].map((us) => withUnit(fixed(us, 1), "µs"));
  const figures = table(["median", "99%", "99.9%", "worst"], [[element("b", {}, first), ...rest]]);
  return card(title, help(meaning), histogram(bins), figures);
}

/** @param {Status} status */
function statusCards({ timing, encoder, log, heat }) {
  return [
    durationCard("Lateness", "Ticks by how long after its deadline each started", timing.late_us),
    durationCard("Compute time", "Ticks by how long each took", timing.compute_us),
    card(
      "Control loop",
      table(null, [
        ["Ticks", `${countText(timing.ticks)} at ${countText(timing.rate_hz)} Hz`],
        ["Missed ticks", trouble(timing.missed_ticks)],
        ["PREEMPT_RT kernel", granted(timing.preempt_rt)],
        ["Real-time priority", granted(timing.realtime)],
        ["Memory locked", granted(timing.memory_locked)],
      ]),
    ),
    card(
      "Encoder and motor",
      table(null, [
        ["Edges on A", countText(encoder.edges_a)],
        ["Edges on B", countText(encoder.edges_b)],
        ["Lost edges", trouble(encoder.lost_edges)],
        ["Reordered edges", countText(encoder.reordered_edges)],
        ["Winding's heat", gauge(heat, `${fixed(100 * heat, 0)}% of the limit`)],
      ]),
    ),
    card(
      "Log",
      table(null, [
        [
          "Disk use",
          gauge(
            log.bytes / log.max_bytes,
            `${bytesText(log.bytes)} of ${bytesText(log.max_bytes)}`,
          ),
        ],
        ["Storing", granted(!log.failing)],
        ["Samples dropped", trouble(log.dropped)],
        ["Last error", log.last_error ?? "none"],
      ]),
    ),
  ];
}

/** @param {BenchEvent[]} events */
function eventTable(events) {
  if (events.length === 0) return help("No events yet.");
  return table(
    ["Time", "Run", "Event", "Who", "Message"],
    events.map(({ time_unix_s, run, kind, code, who, message }) => [
      dateText(time_unix_s),
      String(run ?? ""),
      reading(code, kind === "fault" || kind === "warning"),
      who,
      message,
    ]),
  );
}

function eventList() {
  const list = element("div", { id: "events" });
  /** @type {number | undefined} */
  let before;
  /** @type {number | null} */
  let next = null;
  let shown = "";
  const load = async () => {
    const page = await askArchive("log.events", { limit: EVENTS_A_PAGE, before });
    next = page.next;
    older.disabled = next === null;
    latest.disabled = before === undefined;
    const ids = page.events.map((event) => event.id).join();
    if (ids !== shown || !list.firstChild) list.replaceChildren(eventTable(page.events));
    shown = ids;
  };
  const turnTo = (/** @type {number | undefined} */ id) => {
    before = id;
    attempt(load);
  };
  const older = button("Older", () => turnTo(next ?? undefined));
  const latest = button("Latest", () => turnTo(undefined));
  return { element: card("Events", list, row(latest, older)), load };
}

/** @param {import("../link/bench.js").Bench} bench */
export function healthView(bench) {
  const cards = element("div", { class: "cards" });
  const events = eventList();
  const poll = async () => {
    cards.replaceChildren(...statusCards(await bench.call("status", { histogram: true })));
    await events.load();
  };
  const view = element("div", { id: "health", class: "view" }, cards, events.element);
  return { title: "Health", element: view, poll };
}
