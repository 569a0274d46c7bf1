"""`motorctl identify` beside SciPy's `least_squares`, on one model and one recording."""

import json
import math

import numpy as np
import pandas as pd
from figures import Row, median_s, run
from scipy.optimize import least_squares
from scipy.signal import lfilter

from bench import BIN, ROOT

HOLDOUT = 0.4
NAMES = "gain time_constant_s delay_s lag_s offset friction dead_zone saturation".split()


def free_run(parameters, inputs, first_speed, period_s):
    """The physical model. All is vectorised but friction, which depends on the speed's sign."""
    gain, time_constant_s, delay_s, lag_s, offset, friction, dead_zone, saturation = parameters
    first_drive = first_speed + np.sign(first_speed) * friction
    before = (first_drive - offset) / gain
    places = np.arange(-1, len(inputs) - 1)
    history = np.concatenate([[before + np.sign(before) * dead_zone], inputs[:-1]])
    felt = np.interp(places[1:] - delay_s / period_s, places, history).clip(-saturation, saturation)
    drive = gain * (felt - felt.clip(-dead_zone, dead_zone)) + offset
    decay = math.exp(-period_s / lag_s) if lag_s > 0 else 0
    lagged, _ = lfilter([0, 1 - decay], [1, -decay], drive, zi=[first_drive])
    intake = -math.expm1(-period_s / time_constant_s)
    pushes = intake * (drive + (lagged - drive) * (1 - decay) * lag_s / period_s)

    speed, kept, drag = float(first_speed), 1 - intake, float(intake * friction)
    speeds = [speed]
    for push in pushes.tolist():
        speed = kept * speed + push
        speed = speed - drag if speed > drag else speed + drag if speed < -drag else 0.0
        speeds.append(speed)
    return np.array(speeds)


def load(path):
    table = pd.read_csv(path)
    time_s, inputs, speeds = (table[name].to_numpy() for name in ("t", "u", "y"))
    return inputs, speeds, float(np.median(np.diff(time_s))), int(len(speeds) * (1 - HOLDOUT))


def fit_with_scipy(path):
    inputs, speeds, period_s, fitted = load(path)
    inputs, speeds = inputs[:fitted], speeds[:fitted]
    most_input, most_speed = np.abs(inputs).max(), np.abs(speeds).max()
    # The start is what one reads off a plot, and the tolerance is motorctl's.
    gain, time_s = most_speed / most_input, 0.1
    start = [gain, time_s, period_s, period_s, 0, 0.03 * most_speed, 0.03 * most_input, most_input]
    found = least_squares(
        lambda parameters: free_run(parameters, inputs, speeds[0], period_s) - speeds,
        start,
        bounds=([-np.inf, period_s / 20, 0, 0, -np.inf, 0, 0, 0], np.inf),
        x_scale=[gain, time_s, time_s, time_s, most_speed, most_speed, most_input, most_input],
        ftol=1e-4,
    ).x
    # A saturation that the recording never reaches is none.
    return [*found[:-1], found[-1] if found[-1] < 0.99 * most_input else math.inf]


def fit_with_motorctl(path):
    columns = ["--time", "t", "--input", "u", "--speed", "y", "--holdout", HOLDOUT]
    found = json.loads(run(BIN / "motorctl", "identify", path, *columns, "--json"))["parameters"]
    return [math.inf if found.get(name) is None else found[name] for name in NAMES]


def held_out_fit_percent(parameters, path):
    """To a tenth, as motorctl prints it."""
    inputs, speeds, period_s, fitted = load(path)
    error = (free_run(parameters, inputs, speeds[0], period_s) - speeds)[fitted:]
    return round(100 * (1 - np.sqrt(np.mean(error**2)) / speeds[fitted:].std()), 1)


def record(scratch):
    """The example's steps, four times over: 22 s at 1 kHz."""
    segments = json.loads((ROOT / "examples/duty_steps.json").read_text())["segments"]
    (scratch / "steps.json").write_text(json.dumps({"segments": 4 * segments}))
    run(BIN / "motorctl", "simulate", scratch / "steps.json", "--csv", scratch / "log.csv")
    log = pd.read_csv(scratch / "log.csv")
    log.to_csv(
        scratch / "steps.csv",
        columns=["t_s", "duty", "measured_rpm"],
        header=["t", "u", "y"],
        index=False,
    )
    return scratch / "steps.csv"


def compare(path):
    fits, peer = (fit_with_motorctl, fit_with_scipy), "SciPy's `least_squares`"
    ours, theirs = (held_out_fit_percent(fit(path), path) for fit in fits)
    ours_ms, theirs_ms = (1e3 * median_s(lambda fit=fit: fit(path), 5) for fit in fits)
    what = "`motorctl identify`, physical model"
    yield Row(f"{what}: time", ours_ms, "ms", ("≥", 10), peer, theirs_ms, speedup=True)
    yield Row(f"{what}: held-out fit", ours, "%", ("≥", 1), peer, theirs)


def rows(scratch):
    return compare(record(scratch))
