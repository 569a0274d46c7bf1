"""The dashboard's overview of a ten-hour run, beside that of a one-hour run."""

import statistics

from bench import BIN, Daemon
from figures import Row, median_s, run

COLUMNS = [
    *("t_s", "reference_rpm", "speed_rpm", "control_error_rpm"),
    *("duty", "duty_feedforward", "duty_feedback"),
]
HOURS_BY_RUN = {1: 1, 2: 10}
POINTS = 2000


def overview_s(daemon, run_id):
    def read():
        samples = daemon.call("log.read", run=run_id, points=POINTS, columns=COLUMNS)["samples"]
        if len(samples) != POINTS or sum(samples) != HOURS_BY_RUN[run_id] * 3_600_000:
            raise RuntimeError(f"the overview of run {run_id} does not cover it")

    return median_s(read, repeats=1)


def rows(scratch):
    run(BIN / "store_bench", scratch, *HOURS_BY_RUN.values())
    daemon = Daemon(scratch, "--set", "log.max_mib=2048")
    try:
        # In turns, so that other work on the machine slows both alike.
        turns = [[overview_s(daemon, run_id) for run_id in HOURS_BY_RUN] for _ in range(15)]
    finally:
        daemon.end()
    short_ms, long_ms = (statistics.median(times_s) * 1e3 for times_s in zip(*turns))
    what = "A 2,000-point overview of a 10-hour run"
    yield Row(what, long_ms, "ms", ("≤", 1.5), "That of a 1-hour run", short_ms)
