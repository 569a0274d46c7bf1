"""The dashboard in headless Chromium, drawing without a graphics card."""

import sys
import time

from bench import BIN, ROOT
from figures import Timing, run
from load import turning

sys.path.insert(0, str(ROOT / "tests/dashboard"))
from browser import Browser  # noqa: E402

# Gives the times at which a view's plots are drawn, once they hold data.
DRAWS = """
const times = [];
const [view, count] = args;
await new Promise((done) => {
  new MutationObserver((changes) => {
    const drawn = changes.some((change) => change.target.matches?.(`#${view} .labels`));
    if (drawn && times.push(performance.now() / 1000) >= count) done();
  }).observe(document.body, { childList: true, subtree: true });
});
return times;
"""
OPEN_RUN = """
const start = performance.now();
document.querySelector(`[data-run="${args[0]}"] .open`).click();
const labels = () => [...document.querySelectorAll("#runs .chart:first-child .dygraph-axis-label")];
const title = () => document.querySelector("#figures thead")?.textContent ?? "";
const pause = () => new Promise(requestAnimationFrame);
while (!title().endsWith(`Run ${args[0]}`)) await pause();
do await pause(); while (!labels().some((label) => Number(label.textContent) >= 10));
return (performance.now() - start) / 1000;
"""


def frame_s(page, window):
    page.choose("#live [aria-label='Time shown']", window)
    times = page.run(DRAWS, "live", 200)
    return (times[-1] - times[0]) / (len(times) - 1)


def rows(scratch):
    run(BIN / "store_bench", scratch, 0.3, 3)
    page = Browser()
    try:
        with turning(scratch) as daemon:
            page.open(f"http://127.0.0.1:{daemon.web_port}/#live")
            yield Timing("Loading the dashboard, to its first plot", page.run(DRAWS, "live", 1)[0])
            time.sleep(20)
            frames_s = frame_s(page, "2 s"), frame_s(page, "20 s")
            yield Timing("From one frame of Live to the next", *frames_s, "2 s shown")
            page.press("Runs")
            page.find("#runs canvas")
            yield Timing("Opening a run", page.run(OPEN_RUN, 1), page.run(OPEN_RUN, 2), "18 min")
    finally:
        page.driver.quit()
