import json
import math
import os
import re
import subprocess

from bench import BIN, ROOT, BenchTest, rows_of


class LabsTest(BenchTest):
    def test_the_labs_commands_run_as_written(self):
        daemon = self.start()
        (self.folder / "examples").symlink_to(ROOT / "examples")
        script = f'motorctl() {{ "$MOTORCTL" --port {daemon.port} "$@"; }}\n'
        for page in sorted((ROOT / "docs/labs").glob("[1-5]-*.md")):
            script += "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.S))
        environment = {**os.environ, "MOTORCTL": str(BIN / "motorctl")}
        place = {"cwd": self.folder, "env": environment}
        finished = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, **place)
        self.assert_exit(finished, 0, "time_constant_s")
        rows = rows_of(daemon.ctl("log").stdout)
        learned = [row["control_error_rpm"] for row in rows if row["closed_loop"]][-1000:]
        under_pid = next(r for r in daemon.call("log.runs")["runs"] if r["controller"] == "pid")
        self.assertLess(math.hypot(*learned) / 1000**0.5, under_pid["rms_error_rpm"] / 2)

    def test_an_evolved_network_is_uploaded_kept_and_positions_the_shaft(self):
        daemon = self.start()
        network = json.loads(daemon.ctl("train", "--generations", 40, "--json").stdout)["network"]
        daemon.end()
        daemon = self.start("--set", "control.controller=neuro")
        self.assertEqual(daemon.call("tuning.get")["neuro"], network)
        self.assert_exit(daemon.ctl("position", "-0.25", "--wait"), 0)
        self.assertAlmostEqual(daemon.call("status")["encoder"]["count"], -2100, delta=2)
        daemon.call("speed.set", rpm=40)
        self.assertEqual(daemon.wait_for_speed(40)["controller"], "neuro")
