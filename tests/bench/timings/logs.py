"""Listing, reading and deleting runs, from motorctl, the API and the Python package."""

import os
import time
from contextlib import ExitStack, closing
from unittest import mock

from bench import BIN, Daemon
from figures import Timing, median_s, run
from python.python_package import motord

SHORT_RUNS = 300
LONG_RUN_MINUTES = 1
STORE = f"{SHORT_RUNS} runs"
RUN = f"{LONG_RUN_MINUTES} minute at 1 kHz"


class FilledBench:
    """A daemon whose log holds many runs of a second, each with an event, and then a long one."""

    def __init__(self, folder, scale):
        self.folder = folder
        self.runs = SHORT_RUNS * scale
        self.ticks = LONG_RUN_MINUTES * 60_000 * scale
        run(BIN / "store_bench", folder, *[1 / 3600] * (self.runs - 1), self.ticks / 3.6e6)
        Daemon(folder).end()  # The first start also makes the certificate.
        start = time.perf_counter()
        self.daemon = Daemon(folder)
        self.start_s = time.perf_counter() - start

    def close(self):
        self.daemon.end()

    def ctl_s(self, *arguments, pairing=None, repeats=3):
        environment = {**os.environ, "MOTORD_CONNECTION": pairing} if pairing else None
        port = () if pairing else ("--port", self.daemon.port)

        def call():
            with open(self.folder / "output", "wb") as output:
                run(BIN / "motorctl", *port, *arguments, stdout=output, env=environment)

        return median_s(call, repeats)

    def tls_download_s(self):
        pairing = self.daemon.ctl("--state-dir", self.folder, "pair").stdout.strip()
        if "sha256=" not in pairing:
            raise RuntimeError("the pairing string does not ask for TLS")
        return self.ctl_s("log", pairing=pairing)

    def pages_s(self, encoding):
        def read():
            request = {"encoding": encoding, "limit": 65536, "from_tick": 0}
            while request["from_tick"] is not None:
                request["from_tick"] = self.daemon.call("log.read", **request)["next_tick"]

        return median_s(read, repeats=1)

    def python_s(self, convert, repeats=3, **options):
        def read():
            if len(convert(motor.log(**options))) != self.ticks:
                raise RuntimeError("the Python package did not get every row")

        with closing(motord.connect(f"127.0.0.1:{self.daemon.port}")) as motor:
            convert(motor.log(to_s=0.001))  # Imports NumPy and pandas.
            return median_s(read, repeats)

    def python_without_numpy_s(self):
        with mock.patch.object(motord.log, "find_decoder", lambda: None):
            return self.python_s(lambda log: log["speed_rpm"], repeats=1)


def jobs(report):
    three = ["t_s", "reference_rpm", "speed_rpm"]
    to_numpy, to_pandas = motord.Log.to_numpy, motord.Log.to_pandas
    return {
        STORE: {
            "Starting `motord` with a log": lambda b: b.start_s,
            "`motorctl runs`": lambda b: b.ctl_s("runs"),
            "`motorctl runs`, all of them": lambda b: b.ctl_s("runs", "--last", b.runs),
            "`motorctl events`": lambda b: b.ctl_s("events"),
            "`motorctl events`, one a run": lambda b: b.ctl_s("events", "--last", b.runs),
        },
        RUN: {
            "`motorctl log`": lambda b: b.ctl_s("log"),
            "`motorctl log` over TLS": FilledBench.tls_download_s,
            "`motorctl log`, 3 columns": lambda b: b.ctl_s("log", "--columns", ",".join(three)),
            "`motorctl log --json`": lambda b: b.ctl_s("log", "--json"),
            "`motorctl log --report`": lambda b: b.ctl_s("log", "--report", report),
            "`log.read` as JSON rows, parsed in Python": lambda b: b.pages_s("json"),
            "`log.read` as CSV": lambda b: b.pages_s("csv"),
            "Python `log().to_numpy()`": lambda b: b.python_s(to_numpy),
            "Python `log().to_pandas()`": lambda b: b.python_s(to_pandas),
            "Python `log().to_pandas()`, 3 columns": lambda b: b.python_s(to_pandas, columns=three),
            "Python `log()` without NumPy": FilledBench.python_without_numpy_s,
            "`motorctl runs delete`": lambda b: b.ctl_s("runs", "delete", b.runs, repeats=1),
        },
    }


def rows(scratch):
    with ExitStack() as stack:
        usual, tenfold = (
            stack.enter_context(closing(FilledBench(scratch / str(scale), scale)))
            for scale in (1, 10)
        )
        for size, timers in jobs(scratch / "report.html").items():
            for what, time_s in timers.items():
                yield Timing(what, time_s(usual), time_s(tenfold), size)
