import json
import subprocess

from bench import BIN, ROOT, BenchTest, motorctl


class TuningTest(BenchTest):
    def test_an_autotune_is_kept_exported_reset_and_set_aside(self):
        daemon = self.start()
        daemon.call("autotune.run")
        self.assert_refused(-32002, "autotune", daemon.call, "speed.set", rpm=10)
        daemon.call("stop")
        self.assertEqual(daemon.call("status")["autotune"]["state"], "failed")
        self.assertNotIn("model", daemon.call("tuning.get"))

        result = json.loads(daemon.ctl("autotune", "--json").stdout)
        exported = json.loads(daemon.ctl("tuning", "export").stdout)
        self.assertEqual((exported["model"], exported["pid"]), (result["model"], result["pid"]))
        daemon.end()

        daemon = self.start()
        self.assertEqual(daemon.call("tuning.get"), exported)
        self.assert_exit(daemon.ctl("tuning", "reset"), 0)
        self.assertNotEqual(daemon.call("tuning.get")["weights"], exported["weights"])
        self.assertEqual(daemon.call("tuning.get")["model"], exported["model"])
        self.assert_exit(daemon.ctl("tuning", "reset", "--all"), 0)
        self.assertEqual(daemon.call("config.get")["values"]["pid.kp"], 2)
        file = self.write("tuning.json", exported)
        self.assert_exit(daemon.ctl("tuning", "import", file), 0)
        self.assertEqual(daemon.call("tuning.get"), exported)
        self.assert_exit(motorctl("compare", "--tuning", file), 0, "rtnn")
        daemon.end()

        daemon = self.start("--set", "motor.gear_ratio=100")
        self.assertIn("tuning_set_aside", daemon.event_codes())
        self.assertEqual(daemon.call("config.get")["values"]["pid.kp"], 2)
        aside = json.loads((self.folder / "state/tuning.aside-1.json").read_text())
        self.assertEqual(aside["weights"], exported["weights"])
        self.assert_exit(daemon.ctl("tuning", "import", file), 2, "motor.gear_ratio")

    def test_the_autotune_of_a_killed_motorctl_stops(self):
        daemon = self.start()
        with subprocess.Popen([BIN / "motorctl", "--port", str(daemon.port), "autotune"]) as ctl:
            daemon.wait_for(lambda status: status["state"] == "tuning")
            ctl.kill()
        autotune = daemon.wait_for(lambda status: status["state"] == "idle")["autotune"]
        self.assertIn("timeout_s lapsed", autotune["reason"])

    def test_what_is_learned_in_a_run_outlives_the_daemon(self):
        daemon = self.start("--set", "control.controller=rtnn")
        fresh = daemon.call("tuning.get")["weights"]
        daemon.call("speed.set", rpm=40)
        daemon.wait_for_speed(40)
        daemon.end()
        self.assertNotEqual(self.start().call("tuning.get")["weights"], fresh)

    def test_a_tuning_that_cannot_be_stored_is_an_error(self):
        daemon = self.start()
        (self.folder / "state/tuning.json").mkdir()
        self.assert_exit(daemon.ctl("tuning", "reset"), 1, "was not stored")

    def test_compare_simulated_and_live(self):
        scenario = ROOT / "examples/load_changes.json"
        output = motorctl("compare", scenario, "--autotune", "--json").stdout
        errors = {row["controller"]: row["rms_error_rpm"] for row in json.loads(output)["results"]}
        self.assertLess(errors["rtnn"], errors["pid"])

        daemon = self.start()
        step = self.write("step.json", {"segments": [{"type": "hold", "rpm": 9, "duration_s": 1}]})
        output = daemon.ctl("compare", step, "--live", "--controllers", "pid,rtnn", "--json").stdout
        results = json.loads(output)["results"]
        self.assertEqual([(r["controller"], r["run"]) for r in results], [("pid", 1), ("rtnn", 2)])
        self.assertEqual(daemon.call("status")["controller"], "pid")
