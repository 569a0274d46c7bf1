import json
import signal
import subprocess

from bench import BIN, ROOT, BenchTest, motorctl


class MotorctlTest(BenchTest):
    def test_speed_status_watch_and_stop(self):
        daemon = self.start()
        self.assert_exit(daemon.ctl("speed", "-25.5"), 0, "-25.5 rpm")
        daemon.wait_for_speed(-25.5)
        self.assertEqual(json.loads(daemon.ctl("status", "--json").stdout)["setpoint_rpm"], -25.5)
        self.assertEqual(daemon.ctl("watch", "--count", 3).stdout.count("running"), 3)
        self.assert_exit(daemon.ctl("stop"), 0, "idle")

    def test_exit_statuses(self):
        daemon = self.start()
        for arguments in (["speed"], ["speed", "x"], ["speed", "nan"], ["speed", ""], ["duty", 2]):
            self.assert_exit(daemon.ctl(*arguments), 2)
        self.assert_exit(daemon.ctl("sped", 3), 2, "did you mean speed")
        self.assertEqual(daemon.call("status")["state"], "idle")
        daemon.end()
        self.assert_exit(daemon.ctl("status"), 1, "Is motord running?")
        self.assert_exit(motorctl("--help"), 0, "simulate")

    def test_duty_lasts_until_interrupted_and_never_undoes_a_stop(self):
        daemon = self.start()
        command = [BIN / "motorctl", "--port", str(daemon.port), "duty", "0.5"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, **quiet) as process:
            status = daemon.wait_for(lambda status: status["log"]["samples"] > 2500)
            process.send_signal(signal.SIGINT)
        self.assertEqual((status["duty"], process.returncode), (0.5, 0))
        self.assertEqual(daemon.call("status")["state"], "idle")
        with subprocess.Popen(command, **quiet) as process:
            daemon.wait_for(lambda status: status["state"] == "running")
            daemon.call("stop")
        self.assertEqual((daemon.call("status")["state"], process.returncode), ("idle", 1))

    def test_run_plays_a_file_and_scores_it(self):
        daemon = self.start()
        played = daemon.ctl("run", ROOT / "examples/step_and_reversal.json", "--json")
        result = json.loads(played.stdout)
        self.assertTrue(0 < result["rms_error_rpm"] < 1, result)
        self.assertEqual(daemon.call("status")["state"], "idle")
        self.assert_exit(daemon.ctl("runs", "name", result["run"], "a\x1b[2Jb"), 0, "a [2Jb")
        self.assert_exit(daemon.ctl("events"), 0, "profile_ended")
