"""The daemon's resident memory under every load at once."""

import re
import statistics
import time
from pathlib import Path

from bench import Connection
from figures import Row
from load import beside, classroom, turning, with_an_hour_stored

DURATION_S = 60


def mebibytes(daemon, field):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) / 1024


def command_and_browse(port):
    connection = Connection(port)
    for step in range(200):
        connection.call("speed.set", rpm=40 + step / 100)
    connection.call("log.read", run=1, points=2000)
    connection.close()


def rows(scratch):
    with turning(with_an_hour_stored(scratch / "state"), "loop.rate_hz=10000") as daemon:
        with classroom(daemon, scratch), beside(command_and_browse, daemon.port):
            resident = []
            for _ in range(DURATION_S):
                time.sleep(1)
                resident.append(mebibytes(daemon, "VmRSS"))
        assert daemon.call("status")["state"] == "running"
        yield Row("The daemon's peak resident memory", mebibytes(daemon, "VmHWM"), "MiB", ("≤", 64))
    middle, last = (statistics.median(resident[start:][:20]) for start in (20, 40))
    yield Row("Its last 20 s of a minute", last, "MiB", ("≤", 1.05), "the 20 s before", middle)
