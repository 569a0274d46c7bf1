import { element } from "../plot/dom.js";
import { countText, significant } from "../plot/units.js";

/**
 * Signed values about a middle line, scaled to the largest.
 * @param {number[]} values
 * @param {string[]} names
 */
export function weightBars(values, names) {
  const largest = Math.max(...values.map(Math.abs), 1e-9);
  const rows = values.flatMap((value, i) => {
    const bar = element("i", { "data-colour": value < 0 ? 2 : 1 });
    const percent = (50 * Math.abs(value)) / largest;
    bar.style.width = `${percent}%`;
    bar.style.left = `${value < 0 ? 50 - percent : 50}%`;
    return [
      element("span", {}, names[i] ?? String(i + 1)),
      element("span", { class: "track" }, bar),
      element("span", { class: "number" }, significant(value, 3)),
    ];
  });
  return element("div", { class: "weights" }, ...rows);
}

/**
 * Both axes are logarithmic, so that one late tick in a million still shows.
 * @param {[fromUs: number, toUs: number, count: number][]} bins
 */
export function histogram(bins) {
  if (bins.length === 0) return element("div");
  const first = Math.floor(Math.log10(bins[0][0]) + 1e-3);
  const decades = Math.ceil(Math.log10(bins[bins.length - 1][1]) - 1e-3) - first;
  const top = Math.ceil(Math.log10(Math.max(...bins.map(([, , count]) => count), 10)));
  const across = (/** @type {number} */ us) => (100 * (Math.log10(us) - first)) / decades;
  const up = (/** @type {number} */ count) => (100 * (Math.log10(count) + 0.5)) / (top + 0.5);
  const area = element("div", { class: "area" });
  /**
   * @param {HTMLElement} part
   * @param {Partial<Record<"left" | "bottom" | "width" | "height", number>>} percents
   */
  const place = (part, percents) => {
    for (const [side, percent] of Object.entries(percents))
      part.style.setProperty(side, `${percent}%`);
    area.append(part);
  };
  for (let power = top % Math.ceil(top / 5); power <= top; power += Math.ceil(top / 5)) {
    const label = (10 ** power).toLocaleString("en", { notation: "compact" });
    place(element("span", { class: "level" }, element("span", {}, label)), {
      bottom: up(10 ** power),
    });
  }
  for (let power = first; power <= first + decades; ++power)
    place(element("span", { class: "mark" }, `${countText(10 ** power)} µs`), {
      left: across(10 ** power),
    });
  for (const [fromUs, toUs, count] of bins.filter((bin) => bin[2] > 0)) {
    const title = `${significant(fromUs, 3)} to ${significant(toUs, 3)} µs: ${countText(count)} ticks`;
    place(element("i", { "data-colour": 1, title }), {
      left: across(fromUs),
      width: across(toUs) - across(fromUs),
      height: up(count),
    });
  }
  return element(
    "div",
    { class: "histogram", role: "img", "aria-label": "Ticks by duration" },
    area,
  );
}
