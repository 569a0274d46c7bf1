import { askArchive } from "../../link/archive.js";

/**
 * @import {LogPage, Run} from "../../link/api.js"
 * @import {Range, Series} from "../../plot/series.js"
 * @typedef {{range: Range, series: Map<string, Series>}} Samples
 */

const MOST_VALUES = 65_536;
const MOST_POINTS = 2000;

/**
 * Each point of an overview becomes its least and its greatest value, in the order of the trend.
 * @param {LogPage} page
 */
function rowsOf({ rows, min = [], max = [], mean = [] }) {
  if (rows) return rows;
  return min.flatMap((least, i) => {
    const [before, after] = [mean[i - 1] ?? mean[i], mean[i + 1] ?? mean[i]];
    const falls = least.map(
      (_, column) => column > 0 && Number(after[column]) < Number(before[column]),
    );
    const first = least.map((value, column) => (falls[column] ? max[i][column] : value));
    const last = least.map((value, column) => (falls[column] ? value : max[i][column]));
    return first[0] === last[0] ? [first] : [first, last];
  });
}

/**
 * @param {import("../../link/api.js").Rows} rows
 * @param {number} length Of a row, which starts with the time.
 */
function seriesOf(rows, length) {
  const [x, ...ys] = Array.from({ length }, (_, i) =>
    Float64Array.from(rows, (row) => row[i] ?? NaN),
  );
  return ys.map((y) => ({ x, y }));
}

/**
 * Every tick of a stretch of a run if they fit in one page, else its envelope.
 * @param {Run} run
 * @param {string[]} wanted Columns; those that the run lacks are left out.
 * @param {Range} range
 * @returns {Promise<Samples>}
 */
export async function readSamples(run, wanted, range) {
  const columns = ["t_s", ...new Set(wanted.filter((name) => run.columns?.includes(name)))];
  const limit = Math.floor(MOST_VALUES / columns.length);
  const span = { from_s: Math.max(0, range.from), to_s: range.to };
  const fits = (Math.min(span.to_s, run.duration_s) - span.from_s) * run.rate_hz + 2 < limit;
  const size = fits ? { limit } : { points: Math.min(limit, MOST_POINTS) };
  const page = await askArchive("log.read", { run: run.id, columns, ...span, ...size });
  const breaks = page.gaps.map((gap) => [gap.from_s]);
  const rows = [...rowsOf(page), ...breaks].sort((a, b) => Number(a[0]) - Number(b[0]));
  const means = page.mean && seriesOf(page.mean, columns.length);
  const series = seriesOf(rows, columns.length).map((one, i) => ({ ...one, means: means?.[i] }));
  return { range, series: new Map(series.map((one, i) => [columns[i + 1], one])) };
}
