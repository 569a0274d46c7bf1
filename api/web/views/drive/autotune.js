import { card, field, form, help, options, row } from "../../panel/widgets.js";
import { element, setText } from "../../plot/dom.js";
import { fixed } from "../../plot/units.js";

/** @param {import("../../link/api.js").Autotune} autotune */
function progressText({ state, reason, result }) {
  return {
    steps: "1 of 3: stepping the duty",
    fitting: "2 of 3: fitting a model",
    trial: "3 of 3: trying the controllers",
    done: `Done: the model fits ${fixed(result?.fit_percent, 1)}%, and the new gains are in use.`,
    failed: `Failed, so the earlier tuning stays: ${reason}`,
  }[state];
}

/**
 * @param {import("../../link/bench.js").Bench} bench
 * @param {import("../../link/tether.js").Tether} tether
 */
export function autotuneCard(bench, tether) {
  const direction = element("select", {}, ...options(["both", "forward", "reverse"]));
  const start = element("button", {}, "Autotune");
  const bar = element("progress", { hidden: true, "aria-label": "Autotune" });
  const outcome = element("p", { role: "status" });
  bench.onStatus(({ state, autotune }) => {
    start.disabled = state === "tuning";
    bar.hidden = state !== "tuning";
    bar.value = autotune?.progress ?? 0;
    setText(outcome, autotune ? progressText(autotune) : "");
    outcome.className = autotune?.state === "failed" ? "bad" : "";
  });
  const run = () => tether.move("autotune.run", { direction: direction.value });
  return card(
    "Autotune",
    help("Moves the motor for up to a minute, fits a model and sets the gains."),
    form(run, row(field("Direction", direction), start)),
    bar,
    outcome,
  );
}
