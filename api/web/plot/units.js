// Settings and columns carry their unit at the end of their name. The longer endings come first.
const UNIT_ENDINGS = Object.entries({
  _kg_m2: "kg·m²",
  _nm_a: "N·m/A",
  _nm_s: "N·m·s",
  _per_rev: "/rev",
  _per_s: "/s",
  _rad_s: "rad/s",
  _rpm_s: "rpm/s",
  _percent: "%",
  _rpm2: "rpm²",
  _deg: "°",
  _mib: "MiB",
  _ohm: "Ω",
  _rev: "rev",
  _rpm: "rpm",
  _hz: "Hz",
  _nm: "N·m",
  _us: "µs",
  _a: "A",
  _h: "H",
  _s: "s",
  _v: "V",
});

export const NO_VALUE = "–";

/** @param {string} name A column's or a setting's. */
export function unitOf(name) {
  return UNIT_ENDINGS.find(([ending]) => `_${name}`.endsWith(ending))?.[1] ?? "";
}

/**
 * @param {number | null | undefined} value
 * @param {number} decimals
 */
export function fixed(value, decimals) {
  if (typeof value !== "number" || !Number.isFinite(value)) return NO_VALUE;
  const digits = Math.abs(value).toFixed(decimals);
  return value < 0 && Number(digits) !== 0 ? `−${digits}` : digits;
}

/**
 * @param {number | null | undefined} value
 * @param {number} [digits]
 */
export function significant(value, digits = 4) {
  const size = Math.abs(value ?? NaN);
  const whole = size > 0 ? Math.floor(Math.log10(size)) + 1 : 1;
  if (whole < -5) return `${value?.toExponential(digits - 2)}`.replaceAll("-", "−");
  return fixed(value, Math.min(7, Math.max(0, digits - whole)));
}

/**
 * @param {string} number
 * @param {string} unit
 */
export function withUnit(number, unit) {
  return unit && number !== NO_VALUE ? `${number}\u00a0${unit}` : number;
}

/**
 * Hours, minutes and seconds.
 * @param {number} timeS
 * @param {number} decimals
 */
export function clockText(timeS, decimals) {
  const rounded = Number(timeS.toFixed(decimals));
  const minutes = String(Math.floor(rounded / 60) % 60).padStart(2, "0");
  const seconds = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(rounded / 3600)}:${minutes}:${seconds}`;
}

/** @param {number} durationS */
export function durationText(durationS) {
  return durationS < 600 ? withUnit(fixed(durationS, 1), "s") : clockText(durationS, 0);
}

/** @param {number} bytes */
export function bytesText(bytes) {
  const mib = bytes / 2 ** 20;
  return mib < 1024 ? withUnit(fixed(mib, 1), "MiB") : withUnit(fixed(mib / 1024, 2), "GiB");
}

/** @param {number} count */
export function countText(count) {
  return count.toLocaleString("en");
}

/** @param {number} unixS */
export function dateText(unixS) {
  // Swedish dates are ISO 8601.
  return new Date(unixS * 1000).toLocaleString("sv");
}
