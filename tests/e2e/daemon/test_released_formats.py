"""What motord 0.1.0 stored must open whole. Never write the files in released/ anew."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from bench import BenchTest, motorctl, rows_of

RELEASED = Path(__file__).parent / "released"
TICKS = [0, 1, 2, 3, 4, 5, 6, 7, 300, 301, 1100, 1101]


def recorded(row, column):
    """What was given to the writer, in each column's last place: it takes every order of coding."""
    if (row, column) == (5, 6):
        return None
    sign = -1 if row % 2 else 1
    by_order = [sign * (column + 1) * 1001, 1000000007 * column + 3 * sign, -column * row**2 * 1000]
    return by_order[column % 3]


class ReleasedLogTest(BenchTest):
    def setUp(self):
        super().setUp()
        (self.folder / "state").mkdir()
        with self.store() as store:
            store.executescript((RELEASED / "log.sql").read_text())
            columns = json.loads(store.execute("SELECT columns FROM runs").fetchone()[0])
        self.names = [column["name"] for column in columns]
        self.scales = [10 ** column["decimals"] for column in columns[1:]]
        self.rows = [[tick, *self.values(row)] for row, tick in enumerate(TICKS)]

    def store(self):
        return closing(sqlite3.connect(self.folder / "state/log.sqlite"))

    def values(self, row):
        for column, scale in enumerate(self.scales):
            value = recorded(row, column)
            yield None if value is None else value / scale

    def test_every_sample_gap_and_event_is_read_and_new_runs_follow(self):
        daemon = self.start()
        page = daemon.call("log.read")
        self.assertEqual((page["columns"], page["rows"]), (self.names, self.rows))
        gap = {"from_s": 0.008, "to_s": 0.3, "samples": 292, "reason": "dropped"}
        self.assertEqual(page["gaps"], [gap])
        downloaded = [json.loads(line) for line in daemon.ctl("log", "--json").stdout.splitlines()]
        self.assertEqual(downloaded, [dict(zip(self.names[1:], row[1:])) for row in self.rows])

        run = {"name": "step", "notes": "with the flywheel", "controller": "pid", "kept": True}
        run.update(state="ended", samples=12, dropped=292, missed=798, duration_s=1.102)
        run.update(started_unix_s=1800000000.25, version="0.1.0", settings={"pid.kp": 2})
        self.assertEqual(only(run, daemon.call("log.runs", run=1)["runs"][0]), run)
        event = {"id": 1, "time_unix_s": 1800000000.125, "kind": "command", "code": "speed.set"}
        event.update(run=1, message='speed.set {"rpm":30}', who="127.0.0.1:50114")
        self.assertEqual(daemon.call("log.events", run=1)["events"], [event])

        daemon.call("speed.set", rpm=10)
        daemon.wait_for(lambda status: status["log"]["samples"] > 0)
        self.assertEqual([run["id"] for run in daemon.call("log.runs")["runs"]], [2, 1])
        self.assertEqual(daemon.call("log.read", run=1)["rows"], self.rows)

    def test_the_summaries_alone_give_an_overview(self):
        with self.store() as store:
            store.executescript("DELETE FROM chunks")
        view = self.start().call("log.read", points=4, to_tick=1024)
        self.assertEqual(view["samples"], [8, 2])
        for point, rows in enumerate([self.rows[:8], self.rows[8:10]]):
            columns = [[value for value in column if value is not None] for column in zip(*rows)]
            self.assertEqual(view["min"][point], [*map(min, columns)])
            self.assertEqual(view["max"][point], [*map(max, columns)])
            for mean, column, scale in zip(view["mean"][point], columns, [1, *self.scales]):
                self.assertAlmostEqual(mean, sum(column) / len(column), delta=0.51 / scale)


def only(wanted, document):
    """The members of the document that `wanted` has too, since later releases may add others."""
    if not isinstance(wanted, dict):
        return document
    return {key: only(value, document[key]) for key, value in wanted.items()}


class ReleasedDocumentsTest(BenchTest):
    def test_saved_settings_and_tuning_are_restored(self):
        (self.folder / "state").mkdir()
        for name in ("settings.json", "tuning.json"):
            shutil.copy(RELEASED / name, self.folder / "state")
        daemon = self.start()
        settings = {"control.controller": "rtnn", "reference.bandwidth_rad_s": 25}
        self.assertEqual(only(settings, daemon.call("config.get")["values"]), settings)
        tuning = json.loads((RELEASED / "tuning.json").read_text())
        del tuning["file_pid"]
        self.assertEqual(only(tuning, daemon.call("tuning.get")), tuning)

    def test_each_kind_of_saved_model_turns_as_it_did(self):
        hold = {"type": "hold", "duty": 0.5, "duration_s": 1}
        step = self.write("step.json", {"segments": [hold]})
        turns_at_200_and_999_ms = {
            "physical": (0.0727, 0.5507),
            "rtnn": (0.0681, 0.5504),
            "mlp": (0.0722, 0.5405),
            "rbf": (0.0734, 0.5515),
        }
        for kind, turns in turns_at_200_and_999_ms.items():
            model, csv = RELEASED / f"model_{kind}.json", self.folder / "turns.csv"
            self.assert_exit(motorctl("simulate", step, "--motor", model, "--csv", csv), 0)
            rows = rows_of(csv.read_text())
            for tick, expected in zip((200, 999), turns):
                self.assertAlmostEqual(rows[tick]["position_rev"], expected, delta=3e-4, msg=kind)
