/**
 * @typedef {object} Series
 * @property {ArrayLike<number>} x Ascends.
 * @property {ArrayLike<number>} y A NaN breaks the line.
 * @property {Series} [means] If y is only an envelope, these are read out in its place.
 * @typedef {{from: number, to: number}} Range
 */

/** @type {Series} */
export const NO_SERIES = { x: [], y: [] };

/**
 * @param {ArrayLike<number>} xs
 * @param {number} x
 */
function countBelow(xs, x) {
  let low = 0;
  for (let high = xs.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (xs[middle] < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The value of the sample nearest to x, or NaN beyond the series' ends.
 * @param {Series} series
 * @param {number} x
 */
export function valueAt({ x: xs, y: ys }, x) {
  if (!(x >= xs[0] && x <= xs[xs.length - 1])) return NaN;
  const next = countBelow(xs, x);
  return ys[next > 0 && x - xs[next - 1] < xs[next] - x ? next - 1 : next];
}

/**
 * What can be seen of a series in a range: all of it if there is room, else the least and the
 * greatest value of each bucket, so that no spike is lost.
 * @param {Series} series
 * @param {Range} range
 * @param {number} buckets
 * @returns {{x: number[], y: number[]}}
 */
export function decimate({ x: xs, y: ys }, { from, to }, buckets) {
  // One sample more at each side carries the line to the edge.
  const first = Math.max(0, countBelow(xs, from) - 1);
  const end = Math.min(xs.length, countBelow(xs, to) + 1);
  const x = [];
  const y = [];
  if (end - first <= 2 * buckets) {
    for (let i = first; i < end; ++i) {
      x.push(xs[i]);
      y.push(ys[i]);
    }
    return { x, y };
  }
  // Buckets start at multiples of their width, so a scrolling trace keeps its shape.
  const width = Number(((to - from) / buckets).toPrecision(6));
  for (let i = first; i < end;) {
    const bucket = Math.floor(xs[i] / width);
    let least = Infinity;
    let greatest = -Infinity;
    let leastAt = 0;
    let greatestAt = 0;
    do {
      if (ys[i] < least) {
        least = ys[i];
        leastAt = i;
      }
      if (ys[i] > greatest) {
        greatest = ys[i];
        greatestAt = i;
      }
    } while (++i < end && xs[i] / width < bucket + 1);
    if (least <= greatest) {
      const rises = leastAt < greatestAt;
      x.push((bucket + 0.25) * width, (bucket + 0.75) * width);
      y.push(rises ? least : greatest, rises ? greatest : least);
    }
    if (Number.isNaN(ys[i - 1])) {
      x.push((bucket + 0.9) * width);
      y.push(NaN);
    }
  }
  return { x, y };
}

/**
 * One row for each x of any of the series, with null where a series has no sample.
 * @param {Series[]} all
 */
export function mergedRows(all) {
  const next = all.map(() => 0);
  const rows = [];
  for (;;) {
    let x = Infinity;
    for (let i = 0; i < all.length; ++i) {
      if (next[i] < all[i].x.length) x = Math.min(x, all[i].x[next[i]]);
    }
    if (!Number.isFinite(x)) return rows;
    /** @type {(number | null)[]} */
    const row = [x];
    for (let i = 0; i < all.length; ++i)
      row.push(all[i].x[next[i]] === x ? all[i].y[next[i]++] : null);
    rows.push(row);
  }
}
