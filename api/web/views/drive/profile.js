import { attempt, reasonOf } from "../../panel/messages.js";
import { card, field, form, numberInput, options, row } from "../../panel/widgets.js";
import { button, element, setText } from "../../plot/dom.js";
import { fixed, unitOf } from "../../plot/units.js";

/** @typedef {Record<string, string | number>} Segment */

const SWING = ["amplitude", "frequency_hz"];
/** @type {Record<string, string[]>} What each shape takes besides its level and duration. */
const SHAPES = {
  hold: [],
  ramp: [],
  sine: SWING,
  square: SWING,
  chirp: [...SWING, "end_frequency_hz"],
  prbs: [...SWING, "seed"],
};
/** @type {Record<string, string>} */
const CAPTIONS = {
  rpm: "Speed",
  duty: "Duty",
  duration_s: "For",
  amplitude_rpm: "Swing",
  amplitude_duty: "Swing",
  frequency_hz: "Rate",
  end_frequency_hz: "End rate",
  seed: "Seed",
};
const MOST_SEGMENTS = 1000;
const MOST_FILE_BYTES = 16 * 2 ** 20;

/** @param {Segment} segment */
function keysOf(segment) {
  const level = "duty" in segment ? "duty" : "rpm";
  const more = SHAPES[segment.type].map((key) =>
    key === "amplitude" ? `amplitude_${level}` : key,
  );
  return [level, "duration_s", ...more];
}

/**
 * The segments of a scenario file. The daemon checks their values when they are played.
 * @param {File} file
 * @returns {Promise<Segment[]>}
 */
async function segmentsIn(file) {
  if (file.size > MOST_FILE_BYTES) throw new Error("it is larger than 16 MiB");
  const segments = JSON.parse(await file.text())?.segments;
  if (!Array.isArray(segments) || segments.length === 0 || segments.length > MOST_SEGMENTS)
    throw new Error(`it needs "segments", a list of 1 to ${MOST_SEGMENTS}`);
  return segments.map((given, i) => {
    const segment = { ...given, type: String(given?.type).toLowerCase() };
    if (!Object.hasOwn(SHAPES, segment.type))
      throw new Error(
        `the type of segment ${i + 1} is not one of ${Object.keys(SHAPES).join(", ")}`,
      );
    const stray = Object.keys(segment).find(
      (key) => key !== "type" && !keysOf(segment).includes(key),
    );
    if (stray) throw new Error(`segment ${i + 1} is a ${segment.type}, which takes no "${stray}"`);
    return segment;
  });
}

/**
 * @param {Segment} segment Follows the inputs.
 * @param {() => void} remove
 */
function segmentEditor(segment, remove) {
  const shape = element("select", {}, ...options(Object.keys(SHAPES)));
  shape.value = String(segment.type);
  const inputs = element("span", { class: "inputs" });
  const showInputs = () => {
    segment.type = shape.value;
    const input = (/** @type {string} */ key) => {
      const made = numberInput({ name: key, value: segment[key], required: key !== "seed" });
      made.addEventListener("input", () => {
        if (made.value === "" && key === "seed") delete segment[key];
        else segment[key] = made.valueAsNumber;
      });
      return field(CAPTIONS[key], made, unitOf(key));
    };
    inputs.replaceChildren(...keysOf(segment).map(input));
  };
  shape.addEventListener("change", showInputs);
  showInputs();
  const removal = button("×", remove, { "aria-label": "Remove this segment" });
  return element("li", {}, field("Shape", shape), inputs, removal);
}

/**
 * @param {import("../../link/bench.js").Bench} bench
 * @param {import("../../link/tether.js").Tether} tether
 */
export function profileCard(bench, tether) {
  /** @type {Segment[]} */
  let segments = [];
  const list = element("ol", { class: "segments" });
  const show = (/** @type {Segment[]} */ next) => {
    segments = next;
    const without = (/** @type {Segment} */ gone) => () =>
      show(segments.filter((one) => one !== gone));
    list.replaceChildren(...segments.map((segment) => segmentEditor(segment, without(segment))));
  };
  bench.on("link", () => {
    const rpm = Number((Number(bench.settings["motor.no_load_rpm"]) / 2).toPrecision(1));
    if (segments.length > 0 || !rpm) return;
    show([
      { type: "hold", rpm, duration_s: 2 },
      { type: "sine", rpm: rpm / 2, duration_s: 4, amplitude_rpm: rpm / 2, frequency_hz: 1 },
      { type: "ramp", rpm: 0, duration_s: 1 },
    ]);
  });

  const file = element("input", { type: "file", accept: ".json", hidden: true });
  file.addEventListener("change", async () => {
    const [chosen] = file.files ?? [];
    const refuse = (/** @type {unknown} */ error) => {
      throw new Error(`${chosen.name} was not loaded: ${reasonOf(error)}`);
    };
    if (chosen) await attempt(() => segmentsIn(chosen).then(show, refuse));
    file.value = "";
  });

  let played = { number: 0, duration_s: 0 };
  const play = async () => {
    const trimmed = segments.map((segment) =>
      Object.fromEntries(["type", ...keysOf(segment)].map((key) => [key, segment[key]])),
    );
    played = await tether.move("profile.run", { segments: trimmed });
  };
  const bar = element("progress", { hidden: true, "aria-label": "Profile" });
  const progress = element("p", { class: "help" });
  bench.onStatus(({ profile }) => {
    bar.hidden = profile?.state !== "playing" || profile.number !== played.number;
    if (profile && !bar.hidden) bar.value = profile.elapsed_s / played.duration_s;
    setText(
      progress,
      profile
        ? `Profile ${profile.number}: ${profile.state}, ${fixed(profile.elapsed_s, 1)} s`
        : "",
    );
  });
  const actions = row(
    element("button", {}, "Play"),
    button("Add a segment", () => show([...segments, { type: "hold", rpm: 0, duration_s: 1 }])),
    button("Open a file…", () => file.click()),
  );
  return card("Profile", form(play, list, actions), file, bar, progress);
}
