"""Counts every tick by telemetry, which needs no disk, and holds the stored log to that count."""

import json
import threading
from array import array
from collections import Counter, defaultdict

from actor import Actor
from bench import RpcError

COLUMNS = ["tick", "duty", "speed_rpm"]


class Witness(Actor):
    def __init__(self, soak):
        super().__init__(soak)
        self.runs = defaultdict(lambda: [array("d") for _ in COLUMNS])
        self.ended = []
        self.live = None
        self.dismissed = threading.Event()
        self.connection = soak.connect("watch")
        self.connection.call("telemetry.subscribe", columns=COLUMNS)

    def going(self):
        return not self.dismissed.is_set()

    def step(self):
        batch = json.loads(self.connection.lines.readline())["params"]
        assert batch["dropped"] == 0, f"telemetry lost {batch['dropped']} rows"
        if batch["state"] in ("idle", "fault"):
            assert all(duty == 0 for _, duty, _ in batch["rows"]), f"driven when stopped: {batch}"
        if self.live not in (None, batch["run"]):
            self.ended.append(self.live)
        self.live = batch["run"]
        if self.live is not None:
            for column, values in zip(self.runs[self.live], zip(*batch["rows"])):
                column.extend(values)


class Auditor(Actor):
    """Checks each run soon after its end, and the oldest again as the byte cap eats into it."""

    def __init__(self, soak, witness, disk):
        super().__init__(soak)
        self.witness, self.disk = witness, disk
        self.connection = soak.connect()
        self.audited = 0  # Of the witness's ended runs.
        self.totals = Counter()

    def step(self):
        self.pause(2, 8)
        self.catch_up()

    def catch_up(self):
        stored = self.stored_runs()
        for number in self.witness.ended[self.audited:]:
            # While the disk is full, the store cannot even record that a run has ended.
            if number not in stored or stored[number]["state"] == "live":
                break
            assert self.audit(stored[number]), f"run {number} shrank as soon as it had ended"
            self.totals.update({key: stored[number][key] for key in ("dropped", "missed")})
            self.totals.update(runs=1, ticks=len(self.witness.runs[number][0]))
            self.audited += 1
            self.edit(number)
        oldest = stored.get(min(stored, default=None))
        if oldest and oldest["state"] == "ended" and oldest["removed"] and self.audit(oldest):
            self.totals.update(shortened=1)

    def stored_runs(self):
        runs, page = {}, {}
        while page.get("before", 0) is not None:
            reply = self.connection.call("log.runs", **page)
            runs.update({run["id"]: run for run in reply["runs"]})
            page = {"before": reply["next"]}
        return runs

    def read_back(self, number):
        rows, page = [], {}
        while page.get("from_tick", 0) is not None:
            reply = self.connection.call(
                "log.read", run=number, columns=COLUMNS, limit=20_000, **page
            )
            rows += map(tuple, reply["rows"])
            page = {"from_tick": reply["next_tick"]}
        return rows

    def audit(self, run):
        """False if the cap took more of the run while it was being read."""
        try:
            rows = self.read_back(run["id"])
            gaps = self.connection.call("log.read", run=run["id"], points=1)["gaps"]
        except RpcError:
            if run["id"] in self.stored_runs():
                raise
            return False
        if self.stored_runs().get(run["id"], {}).get("removed") != run["removed"]:
            return False

        seen = list(zip(*self.witness.runs[run["id"]]))
        missed = seen[-1][0] + 1 - len(seen)
        facts = f"{len(seen)} ticks and {missed} missed, {len(rows)} read back; {run}; {gaps}"
        assert run["state"] == "ended", facts
        assert run["samples"] + run["dropped"] + run["removed"] == len(seen), facts
        # Nothing stored shows the periods that were missed after a run's last stored sample.
        stored_to_end = rows and rows[-1] == seen[-1]
        assert run["missed"] == missed if stored_to_end else run["missed"] <= missed, facts
        assert len(rows) == run["samples"], facts
        assert rows == sorted(set(rows) & set(seen)), f"samples differ from telemetry's: {facts}"
        if not run["removed"]:
            assert sum(gap["samples"] for gap in gaps) == run["dropped"], facts
        return True

    def edit(self, number):
        with self.disk.excusing_failure():
            if self.random.random() < 0.1:
                self.connection.call("log.delete", run=number)
            elif self.random.random() < 0.3:
                self.connection.call("log.update", run=number, notes="audited")

    def judge(self):
        """Returns a line for the report."""
        self.catch_up()
        unaudited = self.witness.ended[self.audited:]
        if unaudited or self.witness.live is not None:
            self.soak.fail(f"the store has no ended run {unaudited or self.witness.live}")
        totals = self.totals
        return (
            f"{totals['runs']} runs of {totals['ticks']:,} ticks: {totals['dropped']:,} counted as"
            f" dropped and the rest stored; {totals['missed']:,} periods missed;"
            f" {totals['shortened']} checks of runs that the cap had shortened"
        )
