import { askArchive } from "../link/archive.js";
import { TIMEOUT_S } from "../link/tether.js";
import { button, element, setText } from "../plot/dom.js";
import { attempt, tell } from "./messages.js";
import { controls } from "./widgets.js";

/**
 * @import {Bench} from "../link/bench.js"
 * @import {Tether} from "../link/tether.js"
 */

/**
 * @param {Bench} bench
 * @param {Tether} tether
 */
function lostLinkText(bench, tether) {
  const moved = bench.status?.state === "running" || bench.status?.state === "tuning";
  const motor = tether.holds
    ? `The motor stops by itself within ${TIMEOUT_S} s of losing this page.`
    : moved
      ? "The motor may still be running, and STOP cannot reach it."
      : "";
  const refusal = bench.refusal && `motord says: ${bench.refusal}.`;
  return [motor, refusal, "Reconnecting…"].filter(Boolean).join(" ");
}

/**
 * The controller changes by itself when a neural one misbehaves, and the events say why.
 * @param {Bench} bench
 */
function explainTakeovers(bench) {
  let before = "pid";
  bench.onStatus(async ({ controller }) => {
    const fellBack = controller === "pid" && before !== "pid";
    before = controller;
    if (!fellBack) return;
    const page = await askArchive("log.events", { limit: 1 }).catch(() => null);
    if (page?.events[0]?.code === "pid_took_over") tell(page.events[0].message, "error");
  });
}

/**
 * What stands in the way, across the top of every view.
 * @param {Bench} bench
 * @param {Tether} tether
 */
export function banners(bench, tether) {
  /**
   * @param {string} id
   * @param {string} kind
   * @param {() => string[] | false} describe Gives a headline and the details, while it applies.
   * @param {...Node} actions
   */
  function banner(id, kind, describe, ...actions) {
    const headline = element("strong");
    const details = element("span");
    const text = element("p", {}, headline, " ", details);
    const made = element("div", { id, class: `banner ${kind}`, role: "alert" }, text, ...actions);
    const update = () => {
      const words = describe();
      made.hidden = !words;
      setText(headline, words ? words[0] : "");
      setText(details, words ? words[1] : "");
    };
    bench.on("link", update);
    bench.on("status", update);
    update();
    return made;
  }
  const status = () => (bench.link === "online" ? bench.status : null);
  const clear = button("Clear the fault", () => attempt(() => bench.call("fault.clear")));
  explainTakeovers(bench);
  return [
    banner(
      "lost",
      "lost",
      () => bench.link === "offline" && ["No connection to motord.", lostLinkText(bench, tether)],
    ),
    banner(
      "fault",
      "danger",
      () => {
        const fault = status()?.fault;
        return !!fault && [`Fault ${fault.code}: the drive is off.`, fault.message];
      },
      controls(bench, clear),
    ),
    banner(
      "thinned",
      "warning",
      () =>
        !!status() &&
        !!bench.thinnedHz && [
          "The link is slow.",
          `Live plots show ${Math.round(bench.history.rateHz)} ticks a second, and can miss spikes. Runs has every tick. Reload to try again.`,
        ],
    ),
    banner("log-failing", "warning", () => {
      const log = status()?.log;
      return !!log?.failing && ["Samples are not being stored.", log.last_error ?? ""];
    }),
    banner("reserved", "warning", () => {
      const holder = status()?.reserved_by;
      return !!holder && [`Reserved by ${holder}.`, "You can watch and stop."];
    }),
  ];
}
