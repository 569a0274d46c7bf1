"""The error of the speed estimate, beside that of LinuxCNC's `encoder` on the same edges."""

import json
import math
import statistics

from figures import Row, run

from bench import BIN, rows_of

# Faster than the 25 µs that is usual for a base thread. Edges come 90 µs apart at full speed.
BASE_PERIOD_NS = 10_000


def hold(rpm, duration_s):
    return {"type": "hold", "rpm": rpm, "duration_s": duration_s}


SINE = {"type": "sine", "rpm": 30, "amplitude_rpm": 20, "frequency_hz": 2, "duration_s": 5}
CASES = {
    "steps": {"segments": [hold(rpm, 1) for rpm in (20, 60, 35, -30, 10)]},
    "a sine": {"segments": [SINE]},
    "a crawl": {"segments": [hold(1, 5)]},
    "load steps": {
        "segments": [hold(40, 5)],
        "events": [{"at_s": at_s, "load_nm": at_s % 2 * 1.5} for at_s in (1, 2, 3, 4)],
    },
}


def encoder_module():
    """Unpacks the package beside the build: installing it would add a hundred others."""
    folder = BIN.parent / "linuxcnc"
    module = folder / "usr/lib/linuxcnc/modules/encoder.so"
    if not module.exists():
        folder.mkdir(exist_ok=True)
        run("apt-get", "download", "linuxcnc-uspace", cwd=folder)
        for package in folder.glob("*.deb"):
            run("dpkg-deb", "--extract", package, folder)
            package.unlink()
    return module


def rms_errors(scratch, scenario):
    path = scratch / "scenario.json"
    path.write_text(json.dumps(scenario))
    ticks = rows_of(run(BIN / "speed_estimate_bench", encoder_module(), BASE_PERIOD_NS, path))
    return {
        column: math.sqrt(statistics.fmean((row[column] - row["true_rpm"]) ** 2 for row in ticks))
        for column in ticks[0]
    }


def rows(scratch):
    errors = {name: rms_errors(scratch, scenario) for name, scenario in CASES.items()}

    def row(what, column, cases, target):
        def mean(of):
            return statistics.geometric_mean(errors[name][of] for name in cases)

        peer = "LinuxCNC's `encoder`"
        return Row(what, mean(column), "rpm", target, peer, mean("linuxcnc_rpm"))

    yield row("RMS error of `speed_rpm`, mean of four cases", "speed_rpm", CASES, ("≤", 0.5))
    worst = max(CASES, key=lambda name: errors[name]["speed_rpm"] / errors[name]["linuxcnc_rpm"])
    yield row(f"The same in the closest case, {worst}", "speed_rpm", [worst], ("≤", 0.5))
    yield row("The mean for `measured_rpm`, from edges alone", "measured_rpm", CASES, None)
