import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from bench import BIN, BenchTest, Daemon, motorctl

SETTINGS = """
motor = { gear_ratio = 30, no_load_rpm = 330, stall_current_a = 5.5 }
encoder = { counts_per_rev = 64, a_pin = 23, b_pin = 24 }
bridge = { max_current_a = 10, dir_pin = 5 }
pwm = { channel = 0, device = "absent.pwm" }
"""


def said(result, verdict):
    """The texts and fixes of the findings with this verdict, by topic."""
    findings = json.loads(result.stdout)["findings"]
    return {f["topic"]: f"{f['text']}\n{f['fix']}" for f in findings if f["verdict"] == verdict}


class CheckTest(BenchTest):
    def test_judges_the_settings_and_the_machine(self):
        check = ["check", "--json", "--config", self.write("bench.toml", SETTINGS)]
        result = motorctl(*check)
        self.assert_exit(result, 1)
        self.assertIn("settings", said(result, "ok"))
        self.assertIn("absent.pwm", said(result, "failure")["pwm"])
        result = motorctl(*check, "--set", "bridge.dir_pin=23")
        self.assertIn("both 23", said(result, "failure")["settings"])

    def test_a_bad_file_is_one_finding_among_the_rest(self):
        result = motorctl("check", "--config", self.write("typo.toml", "[motor]\ngear_ration = 3"))
        self.assert_exit(result, 1)
        for words in ("motor.gear_ratio", "PREEMPT_RT", "fix:"):
            self.assertIn(words, result.stdout)

    def test_refuses_options_that_would_be_ignored(self):
        self.assert_exit(motorctl("--port", 1, "check"), 2, "--spin")
        self.assert_exit(motorctl("check", "--spin", "--set", "loop.cpu=0"), 2, "daemon's settings")


class SpinTest(BenchTest):
    def spin_all(self, *benches):
        """Spins a motor for each text of settings, all at once, as each takes real seconds."""
        daemons = []
        for number, settings in enumerate(benches):
            assignments = [f"--set={each}" for each in ["loop.rate_hz=250", *settings.split()]]
            daemons.append(Daemon(self.folder / str(number), *assignments))
            self.addCleanup(daemons[-1].end)
        with ThreadPoolExecutor(len(daemons)) as pool:
            results = pool.map(lambda daemon: daemon.ctl("check", "--spin", "--json"), daemons)
            return list(zip(daemons, results, strict=True))

    def start_spin(self, daemon):
        command = [BIN / "motorctl", "--port", str(daemon.port), "check", "--spin"]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        return process

    def test_passes_sound_benches_gently(self):
        benches = {
            "": 0.3,
            "sim.encoder_fault=reversed encoder.invert=true": 0.3,
            "sim.decay=coast bridge.coasts=true": 0.7,
            "sim.inertia_scale=5": 0.3,
        }
        for (settings, most_duty), (daemon, result) in zip(
            benches.items(), self.spin_all(*benches), strict=True
        ):
            with self.subTest(settings):
                self.assert_exit(result, 0)
                self.assertEqual(said(result, "warning"), {})
                self.assertAlmostEqual(json.loads(result.stdout)["top_speed_rpm"], 76, delta=4)
                self.assertIn(f"from duty {most_duty:.2f}", said(result, "ok")["top-speed"])
                self.assertEqual(daemon.call("status")["state"], "idle")

    def test_diagnoses_each_miswiring_and_leaves_no_fault(self):
        benches = {
            "sim.encoder_fault=reversed": ("direction", "encoder.invert = true"),
            "encoder.invert=true": ("direction", "encoder.invert = false"),
            "sim.encoder_fault=a-dead": ("channels", "line A is dead"),
            "sim.encoder_fault=b-dead": ("channels", "line B is dead"),
            "sim.encoder_fault=a-dead encoder.invert=true": ("channels", "line A is dead"),
            "sim.encoder_fault=absent": ("motion", "the encoder is absent"),
            "sim.jammed=true": ("motion", "it is jammed"),
            "sim.decay=coast": ("bridge", "bridge.coasts = true"),
            "sim.decay=coast bridge.max_current_a=2": ("motion", "bridge.coasts = true"),
            "bridge.coasts=true": ("bridge", "bridge.coasts = false"),
            "encoder.counts_per_rev=16 sim.counts_per_rev=64": ("top-speed", "counts_per_rev = 64"),
        }
        for (settings, (topic, words)), (daemon, result) in zip(
            benches.items(), self.spin_all(*benches), strict=True
        ):
            with self.subTest(settings):
                self.assert_exit(result, 1)
                self.assertEqual(list(said(result, "failure")), [topic])
                self.assertIn(words, said(result, "failure")[topic])
                self.assertEqual(daemon.call("status")["state"], "idle")

    def test_limits_apply_and_a_fault_is_explained(self):
        [(daemon, result)] = self.spin_all("safety.overspeed_rpm=2")
        self.assert_exit(result, 3)
        self.assertRegex(said(result, "failure")["fault"], r"(?s)overspeed.*motorctl clear")
        self.assert_exit(daemon.ctl("check", "--spin"), 3, "motorctl clear")

    def test_leaves_a_running_motor_alone(self):
        daemon = self.start()
        daemon.call("speed.set", rpm=20)
        self.assert_exit(daemon.ctl("check", "--spin"), 1, "motorctl stop")
        self.assertEqual(daemon.call("status")["setpoint_rpm"], 20)

    def test_ends_with_motorctl(self):
        daemon = self.start()
        for ending in (signal.SIGINT, signal.SIGKILL):
            process = self.start_spin(daemon)
            daemon.wait_for(lambda status: status["duty"] > 0)
            process.send_signal(ending)
            process.wait(30)
            daemon.wait_for(lambda status: status["state"] == "idle", 30 * (process.returncode < 0))

    def test_never_undoes_a_stop_even_between_nudges(self):
        daemon = self.start()
        process = self.start_spin(daemon)
        daemon.wait_for(lambda status: status["state"] == "running" and status["duty"] == 0)
        daemon.call("stop")
        self.assertEqual(process.wait(30), 1)
        self.assertIn("was stopped", process.stderr.read())
        self.assertEqual(daemon.call("status")["state"], "idle")
