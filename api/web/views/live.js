import { element } from "../plot/dom.js";
import { liveScope } from "./live_scope.js";
import { columnPicker } from "./motor_charts.js";

/** @param {import("../link/bench.js").Bench} bench */
export function liveView(bench) {
  const picker = columnPicker(() => scope.show(picker.charts()));
  const scope = liveScope(bench, 10, picker.tools);
  scope.show(picker.charts());
  bench.on("link", () => picker.offer(bench.columns));
  return { title: "Live", element: element("div", { id: "live", class: "view" }, scope.element) };
}
