"""The Python package as a user meets it, and the example clients."""

import json
import math
import os
import random
import shutil
import subprocess
import sys
import threading
from unittest import mock

from bench import ROOT, BenchTest
from python_package import PACKAGE, SCRIPT_ENVIRONMENT, motord

Address = motord.address.Address


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


class AddressTest(BenchTest):
    def test_pairing_strings_round_trip(self):
        chance = random.Random(1)
        for _ in range(200):
            host = chance.choice(["pi-4.local", "10.0.0.7", "fe80::1%eth0", "::1"])
            sha256 = chance.choice([None, chance.randbytes(32).hex()])
            address = Address(host, chance.randint(1, 65535), chance.randbytes(16).hex(), sha256)
            text = f"motord://{address.token}@{address}" + (f"?sha256={sha256}" if sha256 else "")
            self.assertEqual(motord.address.parse_address(f" {text}\r\n"), address)
            self.assertNotIn(address.token, repr(address))

    def test_a_damaged_string_is_refused_without_showing_its_token(self):
        for rest in ("", "pi:0", "pi:65536", "pi:1?sha256=", "pi:1?sha256=ab", "pi:1?x=1"):
            with self.assertRaisesRegex(ValueError, "motorctl pair") as caught:
                motord.address.parse_address("motord://secret@" + rest)
            self.assertNotIn("secret", str(caught.exception))

    def test_the_variable_comes_before_the_saved_file_and_that_before_loopback(self):
        with mock.patch.dict(os.environ, XDG_CONFIG_HOME=str(self.folder), MOTORD_CONNECTION=""):
            self.assertEqual(motord.address.default_address(), Address("127.0.0.1", 7310))
            (self.folder / "motord").mkdir()
            self.write("motord/connection", "motord://a@saved:1\n")
            self.assertEqual(motord.address.default_address(), Address("saved", 1, "a"))
            os.environ["MOTORD_CONNECTION"] = "motord://b@named:2"
            self.assertEqual(motord.address.default_address(), Address("named", 2, "b"))


class ClientTest(BenchTest):
    def setUp(self):
        super().setUp()
        self.daemon = self.start()
        self.address = f"127.0.0.1:{self.daemon.port}"
        self.motor = self.enterContext(motord.connect(self.address, timeout_s=60))

    def test_commands_and_refusals(self):
        self.motor.set_controller("rtnn")
        self.motor.configure({"pid.kp": 1.5})
        self.assertEqual(self.motor.settings()["pid.kp"], 1.5)
        self.motor.set_speed(-25)
        self.assertEqual(self.motor.wait_for_speed(-25)["controller"], "rtnn")
        with self.assertRaisesRegex(motord.RpcError, "rpm") as caught:
            self.motor.set_speed(1e6)
        self.assertEqual(caught.exception.code, motord.ErrorCode.BAD_PARAMETER)
        self.assertRaises(ValueError, self.motor.set_speed, math.nan)
        self.assertRaises(TimeoutError, self.motor.wait_for_speed, 50, most_s=0.05)
        self.assertEqual([run["id"] for run in self.motor.runs()], [1])

    def test_an_interrupted_profile_or_autotune_raises(self):
        def stop_once_moving():
            self.daemon.wait_for(lambda status: status["state"] != "idle")
            self.daemon.call("stop")

        hold = [{"type": "hold", "rpm": 30, "duration_s": 900}]
        for wait in (lambda: self.motor.run_profile(hold), self.motor.autotune):
            stopper = threading.Thread(target=stop_once_moving)
            stopper.start()
            self.assertRaises(motord.MotorStopped, wait)
            stopper.join()

    def test_a_reservation_holds_until_released(self):
        self.motor.reserve("Group 3")
        self.assert_refused(-32002, "Group 3", self.daemon.call, "speed.set", rpm=10)
        self.motor.set_speed(20)
        self.motor.call("log.update", run=self.motor.wait_for_speed(20)["log"]["run"], name="Ours")
        self.motor.release()
        self.assertEqual(self.daemon.call("speed.set", rpm=10)["state"], "running")

    def test_telemetry_follows_a_command(self):
        with self.motor.telemetry(["setpoint_rpm", "speed_rpm"], rate_hz=50) as stream:
            self.assertEqual((stream.columns, stream.rate_hz), (["setpoint_rpm", "speed_rpm"], 50))
            self.motor.set_speed(40)
            for sequence, batch in zip(range(1000), stream):
                self.assertEqual(batch.sequence, sequence)
                if any(row["speed_rpm"] > 39 for row in batch.rows):
                    break
        self.assertEqual((batch.run, batch.state), (1, "running"))
        self.assertEqual(batch.rows[-1]["setpoint_rpm"], 40)
        self.assertRaises(motord.RpcError, self.motor.telemetry, ["sped"])

    def test_the_examples_run(self):
        examples = ROOT / "examples/clients"
        step = [sys.executable, examples / "step.py", self.address]
        printed = output_of(*step, env=SCRIPT_ENVIRONMENT)
        self.assertRegex(printed, r"^\d+ samples, worst error \d+\.\d+ rpm")
        printed = output_of("sh", examples / "step.sh", "127.0.0.1", str(self.daemon.port))
        states = [json.loads(line)["result"]["state"] for line in printed.splitlines()]
        self.assertEqual(states, ["running", "running", "idle"])

    def test_pip_installs_it_from_a_folder_and_from_git(self):
        checkout = self.folder / "checkout"
        litter = shutil.ignore_patterns("build", "*.egg-info", "__pycache__")
        shutil.copytree(PACKAGE, checkout / "api/python", ignore=litter)
        git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add"]):
            output_of(*git, *step)
        pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
        sources = {
            "git": f"git+{checkout.as_uri()}#subdirectory=api/python",
            "folder": checkout / "api/python",
        }
        for name, source in sources.items():
            target = self.folder / name
            output_of(*pip, "--target", target, source)
            self.assertTrue((target / "motord/py.typed").exists())
            script = f"import motord; print(motord.connect('{self.address}').status()['version'])"
            version = output_of(sys.executable, "-S", "-c", script, cwd=target).strip()
            self.assertTrue((target / f"motord-{version}.dist-info").exists())
