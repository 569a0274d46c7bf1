"""Seeded properties of the plotting code, run in the browser."""

from browser import DashboardTest

PRELUDE = """
let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const failures = [];
"""


class PlottingTest(DashboardTest):
    def setUp(self):
        super().setUp()
        self.page.open(f"http://127.0.0.1:{self.start().web_port}/#health")

    def check(self, script):
        self.assertEqual(self.page.run(f"{PRELUDE}{script} return failures.slice(0, 3);"), [])

    def test_every_spike_survives_decimation_in_its_place(self):
        self.check("""
            const { decimate } = await import("/plot/series.js");
            for (let trial = 0; trial < 300; ++trial) {
              const length = 2 + Math.floor(50000 * random() ** 3), start = 1e6 * random();
              const x = Float64Array.from({ length }, (_, i) => start + i / 1000);
              const y = x.map(() => (random() < 0.01 ? NaN : random()));
              const at = Math.floor(length * random()), spike = random() < 0.5 ? 9 : -9;
              y[at] = spike;
              const range = { from: x[at] - 20 * random(), to: x[at] + 20 * random() };
              const buckets = 100 + Math.floor(1500 * random());
              const seen = decimate({ x, y }, range, buckets);
              const off = Math.abs(seen.x[seen.y.indexOf(spike)] - x[at]);
              if (!(off <= (range.to - range.from) / buckets)) failures.push(["lost", trial]);
              if (seen.x.length > 3 * buckets + 9) failures.push(["too many", trial]);
              if (seen.x.some((v, i) => v <= seen.x[i - 1])) failures.push(["unordered", trial]);
            }
        """)

    def test_an_hour_of_ticks_keeps_the_last_two_minutes_in_the_same_memory(self):
        self.check("""
            const { History } = await import("/link/history.js");
            const history = new History(["uptime_s", "tick"], 1000);
            const { buffer } = history.series("tick").y;
            for (let tick = 1; tick <= 3.6e6; ++tick) {
              if (tick !== 3599990) history.append([[tick / 1000, tick]]);
              const kept = history.latestS() - history.earliestS();
              if (tick > 120000 && kept < 119.99) failures.push(["short", tick]);
            }
            const { x, y } = history.series("tick");
            if (y.buffer !== buffer) failures.push("grew");
            const wrong = [...x].filter((t, i) => y[i] !== Math.round(t * 1000));
            if (wrong.length !== 1 || !Number.isNaN(y.at(-11))) failures.push(["gap", wrong]);
        """)

    def test_axes_have_a_few_distinct_labels_at_any_zoom(self):
        self.check("""
            const { logAxis, timeAxis } = await import("/plot/axes.js");
            for (let trial = 0; trial < 4000; ++trial) {
              const log = trial % 2;
              const from = log ? 6 * random() - 3 : 10 ** (7 * random() - 1) - 100;
              const span = log ? 10 ** (3 * random() - 2) : 10 ** (10 * random() - 3.3);
              const axis = log ? logAxis("f", "Hz") : timeAxis("t");
              const labels = axis.ticks({ from, to: from + span }, 10).map((tick) => tick.label);
              if (new Set(labels).size !== labels.length || labels.length < 2 || labels.length > 12)
                failures.push([from, span, labels]);
            }
        """)

    def test_small_powers_of_ten_have_short_labels(self):
        self.check("""
            const { logTicks } = await import("/plot/axes.js");
            const labels = logTicks({ from: -6, to: 0 }, 3).map((tick) => tick.label);
            if (labels.join(" ") !== "1e−6 0.0001 0.01 1") failures.push(labels);
        """)
