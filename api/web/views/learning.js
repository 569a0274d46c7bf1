import { card, carefulButton, controls, help } from "../panel/widgets.js";
import { element, setText } from "../plot/dom.js";
import { weightBars } from "./bars.js";
import { liveScope } from "./live_scope.js";
import { settingRow } from "./setting_row.js";

/** @type {import("./motor_charts.js").ColumnChart[]} */
const LEARNING_CHARTS = [
  {
    title: "Identifier against the motor",
    unit: "rpm",
    leastSpan: 0.2,
    traces: [
      { column: "identified_rpm", name: "identifier", colour: 2, dashed: true },
      { column: "speed_rpm", name: "motor", colour: 1 },
    ],
  },
  {
    title: "Mean square error",
    unit: "rpm²",
    logFloor: 1e-6,
    traces: [
      { column: "control_mse_rpm2", name: "control", colour: 1 },
      { column: "identification_mse_rpm2", name: "identification", colour: 2 },
    ],
  },
  {
    title: "Identifier's states",
    unit: "",
    leastSpan: 0.02,
    traces: [1, 2, 3].map((i) => ({
      column: `identified_state_${i}`,
      name: `state ${i}`,
      colour: i,
    })),
  },
  {
    title: "Norm of the weights",
    unit: "",
    leastSpan: 0.02,
    traces: ["identifier", "feedforward", "feedback"].map((name, i) => ({
      column: `${name}_weight_norm`,
      name,
      colour: i + 2,
    })),
  },
];

const numbered = (/** @type {string} */ name, /** @type {number} */ length) =>
  Array.from({ length }, (_, i) => `${name} ${i + 1}`);

/**
 * @param {string} controller
 * @param {Record<string, number[]>} weights
 * @returns {[title: string, values: number[], names: string[]][]}
 */
function networksOf(controller, weights) {
  if (controller === "rtnn-bp") {
    const size = weights.rtnn_bp.length / 3;
    return ["Identifier", "Feedback", "Feedforward"].map((title, i) => [
      title,
      weights.rtnn_bp.slice(i * size, (i + 1) * size),
      numbered("weight", size),
    ]);
  }
  const inputs = ["speed", "acceleration", "jerk", "friction", "breakaway"];
  return [
    ["Identifier", weights.identifier, ["gain", "back-EMF", "friction"]],
    [
      "Feedforward",
      weights.feedforward,
      [...inputs, ...numbered("speed step", weights.feedforward.length)],
    ],
    ["Feedback", weights.feedback, ["speed", "acceleration"]],
  ];
}

/** @param {import("../link/bench.js").Bench} bench */
export function learningView(bench) {
  const scope = liveScope(bench, 20);
  scope.show(LEARNING_CHARTS);
  const remark = help();
  const networks = element("div", { class: "networks" });
  const forget = carefulButton("Forget the weights", () => bench.call("tuning.reset"));
  const learning = settingRow(bench, "control.learning", "Learn");
  bench.onStatus(({ controller }) => {
    const text = `Under ${controller} only the identifier learns. Choose rtnn in Drive to see all three networks at work.`;
    setText(remark, controller.startsWith("rtnn") ? "" : text);
  });
  const poll = async () => {
    const { weights } = await bench.call("tuning.get");
    networks.replaceChildren(
      ...(weights ? networksOf(bench.status?.controller ?? "", weights) : []).flatMap(
        ([title, values, names]) => [element("h3", {}, title), weightBars(values, names)],
      ),
    );
  };
  const side = element(
    "div",
    { class: "side" },
    card("Learning", remark, controls(bench, learning, forget)),
    card("Weights", networks),
  );
  const view = element("div", { id: "learning", class: "view split" }, side, scope.element);
  return { title: "Learning", element: view, poll };
}
