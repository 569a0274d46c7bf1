"""Reads the data back from the pages that --report writes."""

import base64
import contextlib
import json
import re
import sqlite3
from html.parser import HTMLParser

from bench import ROOT, BenchTest, motorctl, rows_of

HOSTILE = "</title></script><!--<script>alert(1)</script><img src=x onerror=alert(1)>&amp;"
TAGS = "html meta meta meta title style script script body noscript script script".split()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.inside = [], {}, None
        self.feed(path.read_text())
        self.data = json.loads(self.texts["application/json"])
        self.notes = " ".join(self.data["notes"])
        self.charts = {
            chart["title"]: {trace["name"]: trace for trace in chart["traces"]}
            for figure in self.data["figures"]
            for chart in figure["charts"]
        }

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.inside = dict(attrs).get("type", tag)

    def handle_data(self, data):
        self.texts.setdefault(self.inside, data)


def x_of(trace):
    x = trace["x"]
    if isinstance(x, list):
        return x
    return [round(x["first"] + i * x["step"], 6) for i in range(len(trace["y"]))]


def column(rows, name):
    return [row[name] for row in rows]


def hold(rpm, duration_s):
    return {"type": "hold", "rpm": rpm, "duration_s": duration_s}


class ReportTest(BenchTest):
    def report(self, run, *arguments, status=0):
        path = self.folder / "report.html"
        self.assert_exit(run(*arguments, "--report", path), status)
        self.assertLess(path.stat().st_size, 8e6)
        page = Page(path)
        self.assertEqual(page.tags, TAGS)
        for traces in page.charts.values():
            for trace in traces.values():
                self.assertEqual(len(x_of(trace)), len(trace["y"]))
                self.assertTrue(x_of(trace) == sorted(x_of(trace)))
        return page

    def record(self, samples):
        daemon = self.start()
        daemon.call("speed.set", rpm=30)
        daemon.wait_for(lambda status: status["log"]["samples"] > samples, most_s=120)
        daemon.call("stop")
        daemon.end()
        return self.start()

    def test_a_page_holds_all_that_it_needs(self):
        page = self.report(motorctl, "compare", "--controllers", "pid")
        self.assertIn("default-src 'none'", (self.folder / "report.html").read_text())
        self.assertIn("@license", page.texts["script"])
        imports = json.loads(page.texts["importmap"])["imports"]
        self.assertIn("plot/report.js", imports)
        for name, url in imports.items():
            source = base64.b64decode(url.removeprefix("data:text/javascript;base64,")).decode()
            self.assertLessEqual(set(re.findall(r'\bfrom "(.*)";', source)), set(imports), name)

    def test_a_comparison_has_every_tick_and_one_colour_for_each_controller(self):
        scenario = ROOT / "examples/small_step.json"
        page = self.report(motorctl, "compare", scenario, "--controllers", "rtnn,pid")
        rows = rows_of(motorctl("simulate", scenario, "--controller", "rtnn", "--csv", "-").stdout)
        speed, error, duty = (page.charts[title] for title in ("Speed", "Error", "Duty"))
        self.assertEqual(x_of(duty["rtnn"]), column(rows, "t_s"))
        self.assertEqual(duty["rtnn"]["y"], column(rows, "duty"))
        self.assertEqual(speed["reference"]["y"], column(rows, "reference_rpm"))
        for row, shown, off in zip(rows, speed["rtnn"]["y"], error["rtnn"]["y"]):
            self.assertAlmostEqual(shown, row["true_rpm"], delta=1e-4)
            self.assertAlmostEqual(off, row["reference_rpm"] - row["true_rpm"], delta=1e-4)
        colours = {(n, t["colour"]) for c in page.charts.values() for n, t in c.items()}
        self.assertEqual((len(colours), len({colour for _, colour in colours})), (3, 3))
        self.assertEqual([r[0] for r in page.data["tables"][0]["rows"][1:]], ["rtnn", "pid"])
        self.assertNotIn("minimum", page.notes)

    def test_a_spike_survives_in_a_long_comparison(self):
        segments = [hold(20, 150.123), hold(60, 0.023), hold(20, 60)]
        scenario = self.write("long.json", {"segments": segments})
        page = self.report(motorctl, "compare", scenario, "--controllers", "pid")
        short = self.write("short.json", {"segments": [*segments[:2], hold(20, 1)]})
        lines = motorctl("simulate", short, "--csv", "-").stdout.splitlines()
        spike = max(rows_of("\n".join([lines[0], *lines[-1100:]])), key=lambda row: row["duty"])
        duty = page.charts["Duty"]["pid"]
        peak, at_s = max((y, x) for x, y in zip(x_of(duty), duty["y"]) if x > 1)
        self.assertEqual(peak, spike["duty"])
        self.assertAlmostEqual(at_s, spike["t_s"], delta=0.008)
        self.assertLessEqual(len(duty["y"]), 100_000)
        self.assertIn("minimum and maximum of every 8 samples", page.notes)

    def test_a_comparison_tells_of_a_fault(self):
        jammed = ["--controllers", "pid", "--set", "sim.jammed=true"]
        page = self.report(motorctl, "compare", *jammed, status=3)
        self.assertIn("no_motion", page.notes)
        self.assertIsNone(page.charts["Error"]["pid"]["y"][-1])

    def test_a_live_comparison_shows_its_runs(self):
        daemon = self.start()
        step = self.write("step.json", {"segments": [hold(9, 0.3)]})
        page = self.report(daemon.ctl, "compare", step, "--live", "--controllers", "pid,rtnn")
        rows = rows_of(daemon.ctl("log", "--run", 2, "--to", 0.3).stdout)
        self.assertEqual(page.charts["Speed"]["rtnn"]["y"], column(rows, "speed_rpm"))
        self.assertIn("rtnn is run 2", page.notes)

    def test_a_log_report_matches_the_csv_and_keeps_names_as_text(self):
        daemon = self.record(600)
        daemon.call("log.update", run=1, name=HOSTILE, notes=HOSTILE)
        page = self.report(daemon.ctl, "log")
        self.assertEqual(page.texts["title"], f"Run 1: {HOSTILE}")
        self.assertEqual(page.data["title"], f"Run 1: {HOSTILE}")
        self.assertEqual(page.data["notes"], [HOSTILE])
        rows = rows_of(daemon.ctl("log").stdout)
        self.assertEqual(page.charts["Duty"]["feedback"]["y"], column(rows, "duty_feedback"))
        self.assertEqual(x_of(page.charts["Speed"]["speed"]), column(rows, "t_s"))
        self.assertIn("stop", [row[3] for row in page.data["tables"][1]["rows"]])

        part = ["log", "--run", 1, "--from", 0.1, "--to", 0.5, "--columns", "late_us,t_s,duty"]
        page, rows = self.report(daemon.ctl, *part), rows_of(daemon.ctl(*part).stdout)
        self.assertEqual(list(page.charts), ["late_us", "duty"])
        self.assertEqual(page.charts["late_us"]["late_us"]["y"], column(rows, "late_us"))
        self.assertIn("no samples", self.report(daemon.ctl, "log", "--from", 900).notes)

        file = self.folder / "refused.html"
        for arguments in (["--follow"], ["--columns", "t_s"], ["--columns", "sped"], ["--run", 9]):
            self.assert_exit(daemon.ctl("log", *arguments, "--report", file), 2)
        self.assertFalse(file.exists())

    def test_a_long_log_keeps_its_extremes_and_shows_its_gaps(self):
        daemon = self.record(16_000)  # With 25 charts, that is just too many for every tick.
        rows = rows_of(daemon.ctl("log").stdout)
        page = self.report(daemon.ctl, "log", "--columns", ",".join(rows[0]))
        self.assertIn("minimum and maximum", page.notes)
        for name, traces in page.charts.items():
            shown, logged = traces[name]["y"], column(rows, name)
            self.assertEqual((min(shown), max(shown)), (min(logged), max(logged)), name)
            self.assertLess(len(shown), len(logged) / 2)

        with contextlib.closing(sqlite3.connect(self.folder / "state/log.sqlite")) as store, store:
            second = "SELECT first_tick FROM chunks ORDER BY first_tick LIMIT 1 OFFSET 1"
            store.execute(f"UPDATE chunks SET data = x'00' WHERE first_tick = ({second})")
        page = self.report(daemon.ctl, "log", "--columns", "duty")
        self.assertEqual(page.charts["duty"]["duty"]["y"].count(None), 1)
        self.assertRegex(page.notes, r"[1-9]\d* damaged")

    def test_the_laboratory_reports(self):
        run = self.folder / "<img src=x>.csv"
        motorctl("simulate", ROOT / "examples/duty_steps.json", "--csv", run)
        page = self.report(motorctl, "identify", run)
        self.assertIn(str(run), page.texts["title"])
        measured = next(iter(page.charts.values()))["measured"]["y"]
        self.assertEqual(measured[:999], column(rows_of(run.read_text()), "measured_rpm")[:999])

        points = "".join(f"{x * 7 % 40},{x * 7 % 40 / 8}\n" for x in range(40))
        file = self.write("curve.csv", "<u>,<b>\n" + points)
        curve = ["--curve", "--model", "mlp", "--input", "<u>", "--output", "<b>"]
        page = self.report(motorctl, "identify", file, *curve)
        self.assertEqual(page.charts["<b>"]["measured"]["y"], [x / 8 for x in range(40)])

        page = self.report(motorctl, "analyze", "--chirp")
        self.assertEqual([figure["log_x"] for figure in page.data["figures"]], [True, True, False])
        self.assertEqual(list(page.charts["The motor's phase"]), ["model", "measured"])

        page = self.report(motorctl, "train", "--published", "--generations", 3)
        self.assertEqual(x_of(list(page.charts.values())[-1]["cost"]), [1, 2, 3])
