import { clockText, fixed, significant, withUnit } from "./units.js";

/**
 * @import {Range} from "./series.js"
 * @typedef {{v: number, label: string}} Tick
 * @typedef {object} Axis
 * @property {(range: Range) => string} title
 * @property {(range: Range, most: number) => Tick[]} ticks
 * @property {(x: number, range: Range) => string} text
 * @property {(a: number, b: number) => string} distance
 */

/** @param {number} least */
export function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * ([1, 2, 5].find((multiple) => multiple * decade >= least) ?? 10);
}

/** @param {number} step */
export function decimalsFor(step) {
  return Math.min(12, Math.max(0, -Math.floor(Math.log10(step) + 1e-9)));
}

/**
 * @param {Range} range
 * @param {number} step
 * @param {(value: number, decimals: number) => string} label
 */
export function ticksEvery({ from, to }, step, label = fixed) {
  const first = Math.ceil(from / step - 1e-6);
  const length = Math.floor(to / step + 1e-6) - first + 1;
  return Array.from({ length }, (_, i) => (first + i) * step).map((v) => ({
    v,
    label: label(v, decimalsFor(step)),
  }));
}

/** @param {number} value */
function logLabel(value) {
  const rounded = Number(value.toPrecision(8));
  // More zeros would not fit beside the plot.
  return rounded < 1e-4 ? rounded.toExponential().replace("-", "−") : String(rounded);
}

/**
 * Ticks for values that are drawn as their logarithms.
 * @param {Range} range
 * @param {number} most
 */
export function logTicks({ from, to }, most) {
  const decades = to - from;
  const values =
    decades < 1
      ? ticksEvery(
          { from: 10 ** from, to: 10 ** to },
          roundStep((10 ** to * decades * 2) / most),
        ).map((tick) => tick.v)
      : ticksEvery({ from: from - 1, to }, Math.ceil(decades / most)).flatMap((tick) =>
          (decades * 3 <= most ? [1, 2, 5] : [1]).map((multiple) => multiple * 10 ** tick.v),
        );
  return values
    .map((value) => ({ v: Math.log10(value), label: logLabel(value) }))
    .filter((tick) => tick.v >= from - 1e-9 && tick.v <= to + 1e-9);
}

/**
 * @param {string} name
 * @param {string} unit
 * @returns {Axis}
 */
export function linearAxis(name, unit) {
  return {
    title: () => (unit ? `${name} (${unit})` : name),
    ticks: (range, most) => ticksEvery(range, roundStep((range.to - range.from) / most)),
    text: (x, { from, to }) => withUnit(fixed(x, decimalsFor((to - from) / 1000)), unit),
    distance: (a, b) => withUnit(significant(b - a), unit),
  };
}

/**
 * @param {string} name
 * @param {string} unit
 * @returns {Axis}
 */
export function logAxis(name, unit) {
  return {
    title: linearAxis(name, unit).title,
    ticks: logTicks,
    text: (x) => withUnit(significant(10 ** x), unit),
    distance: (a, b) => `${significant(10 ** (b - a))}×`,
  };
}

const CLOCK_STEPS_S = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];

/**
 * Seconds, or a clock's reading once they are too many to take in.
 * @param {string} name
 * @returns {Axis}
 */
export function timeAxis(name) {
  const seconds = linearAxis(name, "s");
  const isClock = (/** @type {Range} */ range) => range.to > 600 && range.from >= 0;
  return {
    title: (range) => (isClock(range) ? `${name} (h:min:s)` : seconds.title(range)),
    ticks(range, most) {
      if (!isClock(range)) return seconds.ticks(range, most);
      const leastS = (range.to - range.from) / most;
      const clockS = CLOCK_STEPS_S.find((step) => step >= leastS);
      const stepS =
        leastS <= 10 ? roundStep(leastS) : (clockS ?? 86400 * Math.ceil(leastS / 86400));
      return ticksEvery(range, stepS, clockText);
    },
    text: (x, range) =>
      isClock(range)
        ? clockText(x, decimalsFor((range.to - range.from) / 1000))
        : seconds.text(x, range),
    distance: (a, b) =>
      `${seconds.distance(a, b)}, ${withUnit(significant(1 / Math.abs(b - a)), "Hz")}`,
  };
}
