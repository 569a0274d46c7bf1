"""How much faster than real time `motorctl simulate` runs."""

import json

from figures import Row, median_s, run

from bench import BIN

DURATION_S = 600


def rows(scratch):
    # A sine keeps every network learning, which is when a tick costs most.
    sine = {"type": "sine", "rpm": 40, "amplitude_rpm": 25, "frequency_hz": 0.5}
    scenario = scratch / "scenario.json"
    scenario.write_text(json.dumps({"segments": [{**sine, "duration_s": DURATION_S}]}))

    def speedup(*options):
        command = [BIN / "motorctl", "simulate", scenario, "--controller", "rtnn", *options]
        return DURATION_S / median_s(lambda: run(*command))

    yield Row("`motorctl simulate` with `rtnn`", speedup(), "× real time", ("≥", 300))
    yield Row("The same with `--csv`", speedup("--csv", scratch / "run.csv"), "× real time")
