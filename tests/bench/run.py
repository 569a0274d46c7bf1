"""Runs one folder of benchmarks, or the named modules of it, and prints a Markdown table."""

import datetime
import importlib
import os
import platform
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "e2e"))


def machine():
    details = {}
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        key, _, value = line.partition(":")
        details[key.strip()] = value.strip()
    # Only a Pi has a "Model".
    model = details.get("Model", details.get("model name", platform.machine()))
    virtual = " in a virtual machine" if "hypervisor" in details.get("flags", "") else ""
    kernel = "a PREEMPT_RT kernel" if "PREEMPT_RT" in platform.version() else "an ordinary kernel"
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    place = "" if "Raspberry Pi" in model else " This is not a Raspberry Pi."
    return (
        f"Measured on {datetime.date.today()} on {os.cpu_count()} cores of {model}{virtual}, "
        f"under {system} with {kernel}, on the simulated motor.{place}"
    )


def main(folder, *names):
    modules = sorted(path.stem for path in (HERE / folder).glob("[a-z]*.py"))
    if unknown := set(names) - set(modules):
        sys.exit(f"{folder} has no {', '.join(unknown)}; it has {', '.join(modules)}")
    headings = None
    for name in names or modules:
        with tempfile.TemporaryDirectory(prefix="motord-bench-") as scratch:
            for row in importlib.import_module(f"{folder}.{name}").rows(Path(scratch)):
                if headings is None:
                    headings = row.HEADINGS
                    print(f"{machine()}\n\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
                print(f"| {' | '.join(row.cells())} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
