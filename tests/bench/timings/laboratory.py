"""The motorctl commands that need no daemon."""

import json
import shlex
import subprocess
import sys

from figures import Timing, median_s, run

from bench import BIN, ROOT

STEPS_S = 5.5  # The length of examples/duty_steps.json.
GENERATIONS = 10


def motorctl_s(*arguments):
    """A slow command is timed once, and a quick one by the median of three more."""

    def action():
        run(BIN / "motorctl", *arguments)

    first_s = median_s(action, 1)
    return first_s if first_s > 0.3 else median_s(action)


def timing(what, size, arguments_at):
    return Timing(f"`motorctl {what}`", *(motorctl_s(*arguments_at(n)) for n in (1, 10)), size)


def scenario(scratch, segments):
    path = scratch / "scenario.json"
    path.write_text(json.dumps({"segments": segments}))
    return path


def simulations(scratch):
    def sine(duration_s):
        wave = {"type": "sine", "rpm": 40, "amplitude_rpm": 25, "frequency_hz": 0.5}
        return scenario(scratch, [{**wave, "duration_s": duration_s}])

    plant = shlex.join([sys.executable, str(ROOT / "examples/plant.py")])
    for what, duration_s, options in [
        ("simulate --csv", 60, [scratch / "run.csv"]),
        ("simulate --plant-command", 5, [plant]),
        ("simulate --autotune", 10, []),
        ("compare", 10, []),
        ("compare --report", 10, [scratch / "compare.html"]),
    ]:
        times_s = [motorctl_s(*what.split(), *options, sine(n * duration_s)) for n in (1, 10)]
        yield Timing(f"`motorctl {what}`", *times_s, f"{duration_s} s of scenario")


def identifications(scratch):
    steps = json.loads((ROOT / "examples/duty_steps.json").read_text())["segments"]
    for n in (1, 10):
        log = scratch / f"steps{n}.csv"
        run(BIN / "motorctl", "simulate", scenario(scratch, 2 * n * steps), "--csv", log)
    for model in ("physical", "rtnn", "mlp", "rbf"):
        yield timing(
            f"identify --model {model}",
            f"a log of {2 * STEPS_S:.0f} s",
            lambda n, model=model: ["identify", scratch / f"steps{n}.csv", "--model", model],
        )


def designs(scratch):
    model = scratch / "motor.json"
    run(BIN / "motorctl", "identify", scratch / "steps1.csv", "--save", model)
    yield Timing("`motorctl analyze`", motorctl_s("analyze", model))
    report = ["--report", scratch / "loop.html"]
    yield Timing("`motorctl analyze --chirp --report`", motorctl_s("analyze", "--chirp", *report))
    for plant, name in [(model, "MODEL"), ("--published", "--published")]:
        for signal in ("steps", "sines"):
            command = ["train", plant, "--signal", signal, "--generations"]
            yield timing(
                f"train {name} --signal {signal}",
                f"{GENERATIONS} generations of the default 300",
                lambda n, command=command: [*command, n * GENERATIONS],
            )


def check():
    # Its status is 1 on a machine that is not ready for a motor.
    status = subprocess.run([BIN / "motorctl", "check"], capture_output=True).returncode
    if status > 1 or status < 0:
        raise RuntimeError(f"motorctl check failed with {status}")


def rows(scratch):
    yield from simulations(scratch)
    yield from identifications(scratch)
    yield from designs(scratch)
    yield Timing("`motorctl check`", median_s(check))
