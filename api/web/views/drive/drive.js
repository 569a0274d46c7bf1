import { controls } from "../../panel/widgets.js";
import { element } from "../../plot/dom.js";
import { liveScope } from "../live_scope.js";
import { chartOf, MOTOR_CHARTS } from "../motor_charts.js";
import { autotuneCard } from "./autotune.js";
import { profileCard } from "./profile.js";
import { setpointCard } from "./setpoint.js";
import { settingsCard } from "./settings.js";
import { simulatorCard } from "./simulator.js";

/**
 * @param {import("../../link/bench.js").Bench} bench
 * @param {import("../../link/tether.js").Tether} tether
 */
export function driveView(bench, tether) {
  const scope = liveScope(bench, 10);
  scope.show(MOTOR_CHARTS);
  let showsPosition = false;
  bench.onStatus(({ state, target_rev }) => {
    if (state !== "running" || showsPosition === (target_rev !== null)) return;
    showsPosition = !showsPosition;
    scope.show(showsPosition ? [chartOf("position_rev"), ...MOTOR_CHARTS] : MOTOR_CHARTS);
  });
  const side = controls(
    bench,
    setpointCard(bench, tether),
    simulatorCard(bench, tether),
    autotuneCard(bench, tether),
    profileCard(bench, tether),
    settingsCard(bench),
  );
  const scrolled = element("div", { class: "side" }, side);
  const view = element("div", { id: "drive", class: "view split" }, scrolled, scope.element);
  return { title: "Drive", element: view };
}
