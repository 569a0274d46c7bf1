"""Kills daemons in mid-run: every store must stay whole. Measures what a SIGKILL loses."""

import random
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from bench import Daemon

STORES = 8


def seconds_lost_in(kills, seed):
    lives = random.Random(seed)
    losses = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(kills):
            daemon = Daemon(folder)
            started = time.monotonic()
            daemon.call("speed.set", rpm=30)
            time.sleep(lives.uniform(0, 2))
            run = daemon.call("status")["log"]["run"]
            daemon.process.kill()
            lived_s = time.monotonic() - started
            daemon.end()
            # Read-only, so that recovery is left to the next daemon.
            with closing(sqlite3.connect(f"file:{folder}/log.sqlite?mode=ro", uri=True)) as store:
                verdict = store.execute("PRAGMA integrity_check").fetchall()
                assert verdict == [("ok",)], f"a kill damaged the store: {verdict}"
                query = "SELECT total(end_tick / rate_hz) FROM runs WHERE id = ?"
                losses.append(lived_s - store.execute(query, [run]).fetchone()[0])
        assert not list(Path(folder).glob("damaged-log-*")), "a store was set aside after a kill"
    return losses


def kill_daemons(kills, seed):
    """Returns a line for the report."""
    shares = [len(range(store, kills, STORES)) for store in range(STORES)]
    seeds = [f"{seed} kills {store}" for store in range(STORES)]
    with ThreadPoolExecutor(STORES) as pool:
        lost_s = [loss for part in pool.map(seconds_lost_in, shares, seeds) for loss in part]
    return f"{len(lost_s)} kills left every store whole; the worst lost {max(lost_s):.2f} s"
