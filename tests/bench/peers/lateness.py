"""Tick lateness and missed periods, beside cyclictest. The two take turns."""

import json
import os
import statistics
import time
from pathlib import Path

from figures import Row, run
from load import classroom, turning, with_an_hour_stored

TURNS = 10
TURN_S = 2
LONGEST_US = 100_000


def cyclictest_us(period_us, priority, scratch):
    """The lateness of each cycle. Its histogram rounds down."""
    result = scratch / "cyclictest.json"
    options = ["-m", "-q", "-p", priority, "-i", period_us, "-D", TURN_S, "-h", LONGEST_US]
    run("cyclictest", *options, f"--json={result}")
    thread = json.loads(result.read_text())["thread"]["0"]
    late_us = [int(us) for us, count in thread["histogram"].items() for _ in range(count)]
    return late_us + [thread["max"]] * (thread["cycles"] - len(late_us))


def control_thread(daemon):
    tasks = Path(f"/proc/{daemon.process.pid}/task").iterdir()
    return next(task for task in tasks if (task / "comm").read_text() == "motord-control\n")


def cpu_s(thread):
    return int((thread / "schedstat").read_text().split()[0]) * 1e-9


def logged_us(daemon, from_tick, to_tick):
    """The lateness of each tick, against the first deadline that it stands for."""
    ticks = []
    while from_tick is not None:
        span = {"from_tick": from_tick, "to_tick": to_tick, "limit": 30_000}
        page = daemon.call("log.read", columns=["tick", "late_us"], **span)
        ticks += page["rows"]
        from_tick = page["next_tick"]
    period_us = 1e6 / page["rate_hz"]
    pairs = zip(ticks, ticks[1:])
    return [late_us + (tick - before - 1) * period_us for (before, _), (tick, late_us) in pairs]


class Contest:
    def __init__(self, scratch, period_us):
        self.scratch, self.period_us = scratch, period_us
        self.ours, self.theirs, self.cores = [], [], []
        self.dropped = 0

    def our_turn(self, daemon):
        status = daemon.call("status")
        if not status["timing"]["realtime"]:
            raise RuntimeError("motord was not allowed real-time scheduling")
        self.priority = daemon.call("config.get")["values"]["loop.priority"]
        thread = control_thread(daemon)
        first = daemon.call("log.read", limit=1)["to_tick"]
        used_s, start_s = cpu_s(thread), time.monotonic()
        time.sleep(TURN_S)
        self.cores.append((cpu_s(thread) - used_s) / (time.monotonic() - start_s))
        self.ours += logged_us(daemon, first, first + TURN_S * 1_000_000 // self.period_us)
        status = daemon.call("status")
        assert status["state"] == "running", status
        self.dropped += status["log"]["dropped"]

    def their_turn(self):
        self.theirs += cyclictest_us(self.period_us, self.priority, self.scratch)

    def alone(self):
        for _ in range(TURNS):
            with turning(self.scratch / "quiet", f"loop.rate_hz={1e6 / self.period_us}") as daemon:
                self.our_turn(daemon)
            self.their_turn()
        return self

    def loaded(self):
        with turning(with_an_hour_stored(self.scratch / "loaded")) as daemon:
            thread = int(control_thread(daemon).name)
            with classroom(daemon, self.scratch):
                for _ in range(TURNS):
                    self.our_turn(daemon)
                    # The daemon is part of the load, but its spinning must not hold cyclictest up.
                    os.sched_setparam(thread, os.sched_param(self.priority - 1))
                    self.their_turn()
                    os.sched_setparam(thread, os.sched_param(self.priority))
        return self

    def lateness_rows(self, when):
        for name, percent in [("median", 50), ("p99", 99)]:
            ours, theirs = (
                statistics.quantiles(late_us, n=100)[percent - 1]
                for late_us in (self.ours, self.theirs)
            )
            what = f"Lateness at 1 kHz, {when}: {name}"
            yield Row(what, ours, "µs", ("≤", 0.5), "cyclictest", theirs)
        share = 100 * statistics.mean(self.cores)
        yield Row(f"The control thread's share of a core, {when}", share, "%", ("≤", 10))

    def missed(self, late_us):
        return sum(us // self.period_us for us in late_us)


def rows(scratch):
    yield from Contest(scratch, 1000).alone().lateness_rows("quiet")
    yield from Contest(scratch, 1000).loaded().lateness_rows("loaded")
    fast = Contest(scratch, 100).alone()
    ours, theirs = fast.missed(fast.ours), fast.missed(fast.theirs)
    yield Row("Missed at 10 kHz", ours, "periods", ("≤", 1), "cyclictest", theirs)
    yield Row("Dropped from the log at 10 kHz", fast.dropped, "samples", ("≤", 0))
