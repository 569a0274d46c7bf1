"""One tick on the real hardware's code: instructions by callgrind, system calls by strace."""

import json
import re
import statistics
import tempfile

from figures import Row, run

from bench import BIN

EDGES = 11
WARM_UP_TICKS = 1000
# A higher supply leaves room to control at 11 edges a tick, and a sine keeps the networks learning.
FAST_MOTOR = ["sim.supply_v=15", "motor.no_load_rpm=95"]
FAST = {"type": "sine", "rpm": 78.6, "amplitude_rpm": 3, "frequency_hz": 2, "duration_s": 3}
TO_AND_FRO = {"type": "sine", "rpm": 0, "amplitude_rpm": 30, "frequency_hz": 2, "duration_s": 1}


def play(scratch, tracer, segment, pins, *settings):
    """Each tick's edges, and whether its controller learned."""
    scenario = scratch / "scenario.json"
    scenario.write_text(json.dumps({"segments": [segment]}))
    board = tempfile.mkdtemp(dir=scratch)
    lines = run(*tracer, BIN / "tick_bench", board, scenario, pins, *FAST_MOTOR, *settings)
    return [tuple(map(int, line.split())) for line in lines.splitlines()]


def instructions(scratch, controller):
    """Of every tick, and of those with 11 edges once the motor is up to speed."""
    profile = scratch / f"{controller}.callgrind"
    callgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={profile}"]
    callgrind += ["--toggle-collect=counted_tick", "--dump-after=counted_tick"]
    callgrind += ["--combine-dumps=yes", "--dump-line=no"]
    # As in the daemon, no tick waits for the dynamic linker.
    tracer = ["env", "LD_BIND_NOW=1", *callgrind]
    ticks = play(scratch, tracer, FAST, "plain", f"control.controller={controller}")
    counts = [int(count) for count in re.findall(r"^totals: (\d+)", profile.read_text(), re.M)]
    steady = list(zip(counts, ticks, strict=False))[WARM_UP_TICKS:-1]
    if controller == "rtnn" and not all(learned for _, (_, learned) in steady):
        raise RuntimeError("rtnn did not learn in every tick")
    usual = [count for count, (edges, _) in steady if edges == EDGES]
    if len(usual) < 1000:
        raise RuntimeError(f"only {len(usual)} ticks had {EDGES} edges")
    return counts, usual


def most_system_calls(scratch, segment, pins):
    trace = scratch / "trace"
    play(scratch, ["strace", "-o", trace, "-e", "trace=!clock_gettime"], segment, pins)
    ticks = re.split(r"^writev\(.*\n", trace.read_text(), flags=re.M)[1:-1]
    counts = [tick.count("\n") for tick in ticks]
    # The first ticks switch the bridge on, and the last one off.
    return max(counts[10:-1])


def rows(scratch):
    for controller, most in [("rtnn", 15_000), ("pid", 5_000)]:
        every, usual = instructions(scratch, controller)
        what = f"One tick with {EDGES} edges, `{controller}`"
        yield Row(f"{what}: mean", statistics.mean(usual), "instructions", ("≤", most))
        yield Row(f"{what}: worst", max(usual), "instructions", ("≤", most))
        yield Row(f"The worst tick from start to stop, `{controller}`", max(every), "instructions")
    for what, segment, pins, target in [
        ("System calls in a tick, apart from the clock", FAST, "plain", ("≤", 3)),
        ("The same when the duty changes sign", TO_AND_FRO, "plain", None),
        ("The same with emergency-stop and heartbeat pins as well", TO_AND_FRO, "pins", None),
    ]:
        yield Row(what, most_system_calls(scratch, segment, pins), "calls", target)
