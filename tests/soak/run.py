"""Abuses one simulated motord for a long time. `./dev soak` gives it the namespaces it needs."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from actor import Soak
from commander import Commander
from core_watch import CoreWatch
from disk import DiskFiller, small_disk
from kills import kill_daemons
from ledger import Auditor, Witness
from resources import Resources
from visitors import Visitors


def come_to_rest(soak, witness):
    soak.call("stop")
    soak.call("config.set", values={"sim.load_nm": 0})
    until = time.monotonic() + 60
    while soak.call("status")["log"]["live"] or witness.live is not None:
        assert time.monotonic() < until, "the last run never ended"
        time.sleep(0.1)


def tally(actor):
    return ", ".join(f"{count} {name}" for name, count in sorted(actor.done.items()))


def abuse(soak, minutes):
    """Returns the report's lines."""
    witness, disk, resources = Witness(soak), DiskFiller(soak), Resources(soak)
    core_watch = CoreWatch(soak)
    commander, visitors = Commander(soak, disk, core_watch), Visitors(soak, resources)
    auditor = Auditor(soak, witness, disk)
    actors = [core_watch, disk, commander, visitors, auditor]
    for actor in (witness, *actors):
        actor.start()
    cut_short = soak.over.wait(60 * minutes)
    soak.over.set()
    for actor in actors:
        actor.join()
    if cut_short:
        return []
    come_to_rest(soak, witness)
    commander.check_for_fault()
    witness.dismissed.set()
    witness.join()
    soak.call("log.runs")  # Waits for a write, since only a write finds the disk freed.
    status = soak.call("status")
    if status["log"]["failing"]:
        soak.fail(f"the log did not recover: {status['log']['last_error']}")
    return [
        f"{minutes:g} minutes, {'with' if status['timing']['realtime'] else 'without'} SCHED_FIFO",
        f"{commander.requests:,} requests: {tally(commander)}",
        f"{visitors.done.total():,} visits: {tally(visitors)}",
        f"{disk.done.total()} full disks: {tally(disk)}",
        f"{commander.true_faults} faults because this machine kept the loop from its core",
        auditor.judge(),
        resources.judge(),
    ]


def soak_daemon(minutes, seed):
    """Prints the report, and returns whether the daemon passed."""
    with tempfile.TemporaryDirectory() as folder, small_disk(Path(folder, "state")) as state:
        journal = Path(folder, "journal")
        soak = Soak(state, journal, seed)
        try:
            for line in abuse(soak, minutes):
                print(f"soak: {line}")
        finally:
            if (status := soak.daemon.end()) != 0:
                soak.fail(f"motord ended with status {status}")
            if soak.failures:
                last_words = journal.read_text().splitlines()[-30:]
                print("soak: motord's last words:", *last_words, sep="\n")
    return not soak.failures


def main():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__.partition(".")[0])
    parser.add_argument("minutes", nargs="?", type=float, default=30, help="by default 30")
    parser.add_argument("--seed", type=int, default=1, help="of every random choice; by default 1")
    parser.add_argument("--kills", type=int, default=200, help="afterwards; by default 200")
    options = parser.parse_args()
    if not 1 <= options.minutes <= 600:
        parser.error("minutes must be from 1 to 600")
    if subprocess.run(["ip", "-oneline", "address"], capture_output=True, check=True).stdout:
        parser.error("this needs a network namespace of its own, which ./dev soak gives it")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

    passed = soak_daemon(options.minutes, options.seed)
    if passed and options.kills > 0:
        print(f"soak: {kill_daemons(options.kills, options.seed)}")
    print(f"soak: {'passed' if passed else 'FAILED'} with seed {options.seed}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
