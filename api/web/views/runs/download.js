import { askArchive } from "../../link/archive.js";
import { attempt, tell } from "../../panel/messages.js";
import { button, element } from "../../plot/dom.js";
import { countText } from "../../plot/units.js";

/** @import {Run} from "../../link/api.js" */

const LABEL = "Download CSV";
// About a gigabyte, all of which the browser must hold before it can save any.
const MOST_SAMPLES = 5_000_000;

/**
 * @param {Run} run
 * @param {(share: number) => boolean} carryOn
 */
async function fetchCsv({ id, samples }, carryOn) {
  if (samples > MOST_SAMPLES)
    throw new Error(
      `A browser can save up to ${countText(MOST_SAMPLES)} samples. Use: motorctl log --run ${id} > run.csv`,
    );
  let page = await askArchive("log.read", { run: id, encoding: "csv" });
  const { to_tick } = page;
  const parts = [new Blob([`${page.columns.join()}\n`])];
  let missing = 0;
  for (;;) {
    parts.push(new Blob([page.csv ?? ""]));
    for (const gap of page.gaps) missing += gap.samples;
    if (page.next_tick === null) break;
    if (!carryOn(page.next_tick / to_tick)) return null;
    page = await askArchive("log.read", {
      run: id,
      encoding: "csv",
      from_tick: page.next_tick,
      to_tick,
    });
  }
  if (missing > 0) tell(`Run ${id} has gaps: ${countText(missing)} samples are missing.`, "error");
  return new Blob(parts, { type: "text/csv" });
}

/**
 * Saves the file that `motorctl log` writes. A second click cancels.
 * @param {() => Run} chosenRun
 */
export function downloadButton(chosenRun) {
  let busy = false;
  let cancelled = false;
  const download = async () => {
    const run = chosenRun();
    const csv = await fetchCsv(run, (share) => {
      made.textContent = `Cancel (${Math.round(100 * share)}%)`;
      return !cancelled;
    });
    if (!csv) return;
    const href = URL.createObjectURL(csv);
    element("a", { href, download: `run-${run.id}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  const made = button(LABEL, async () => {
    cancelled = busy;
    if (busy) return;
    busy = true;
    await attempt(download);
    busy = false;
    made.textContent = LABEL;
  });
  return made;
}
