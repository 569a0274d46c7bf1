"""However a script's `with` block ends, the motor stops."""

import contextlib
import select
import signal
import socket
import subprocess
import sys
import threading

from bench import BenchTest
from python_package import SCRIPT_ENVIRONMENT, motord

COMMANDS = {
    "speed": "motor.set_speed(30)",
    "duty": "motor.set_duty(0.3)",
    "profile": "motor.run_profile([{'type': 'hold', 'rpm': 30, 'duration_s': 900}], wait=False)",
    "autotune": "motor.call('autotune.run')",
}
SCRIPT = """
import motord, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
with motord.connect("127.0.0.1:{port}", timeout_s={timeout_s}) as motor:
    {command}
    print("moving", flush=True)
    exec(input())
"""


class Cable:
    """Carries one connection until it is pulled; then it falls silent and closes nothing."""

    def __init__(self, daemon_port):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.pulled = threading.Event()
        self.ends = [socket.create_connection(("127.0.0.1", daemon_port))]
        self.thread = threading.Thread(target=self.carry, daemon=True)
        self.thread.start()

    def carry(self):
        self.ends.append(self.listener.accept()[0])
        while not self.pulled.is_set():
            for end in select.select(self.ends, [], [], 0.02)[0]:
                self.ends[1 - self.ends.index(end)].sendall(end.recv(65536))

    def close(self):
        self.pulled.set()
        self.thread.join(30)
        for each in (self.listener, *self.ends):
            each.close()


class StoppingTest(BenchTest):
    def setUp(self):
        super().setUp()
        self.daemon = self.start()
        self.address = f"127.0.0.1:{self.daemon.port}"

    @contextlib.contextmanager
    def script(self, command, timeout_s, port=None):
        text = SCRIPT.format(port=port or self.daemon.port, timeout_s=timeout_s, command=command)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(
            [sys.executable, "-c", text], env=SCRIPT_ENVIRONMENT, text=True, **pipes
        ) as script:
            try:
                self.assertEqual(script.stdout.readline(), "moving\n")
                yield script
            finally:
                script.kill()

    def state(self):
        return self.daemon.call("status")["state"]

    def wait_for_timeouts(self, count):
        self.daemon.wait_for(lambda _: self.daemon.event_codes().count("timeout") == count)
        self.assertEqual(self.state(), "idle")

    def run_for(self, duration_s):
        first = self.daemon.call("status")["timing"]["ticks"]
        self.daemon.wait_for(lambda status: status["timing"]["ticks"] > first + 1000 * duration_s)

    def test_ending_raising_or_ctrl_c_stops_it_without_waiting_for_the_timeout(self):
        endings = {"pass": "", "1 / 0": "ZeroDivisionError", None: "KeyboardInterrupt"}
        for name, command in COMMANDS.items():
            for line, error in endings.items():
                with self.subTest(name, ending=line), self.script(command, 600) as script:
                    self.assertIn(self.state(), ("running", "tuning"))
                    if line is None:
                        script.send_signal(signal.SIGINT)
                    errors = script.communicate(line, timeout=30)[1]
                    self.assertIn(error, errors)
                    self.assertEqual(script.returncode != 0, bool(error), errors)
                    self.assertEqual(self.state(), "idle")

    def test_a_killed_script_stops_it(self):
        for count, (name, command) in enumerate(COMMANDS.items(), 1):
            with self.subTest(name), self.script(command, 0.5) as script:
                script.kill()
                self.wait_for_timeouts(count)

    def test_a_silent_link_stops_it_and_the_script_is_told(self):
        for count, (name, command) in enumerate(COMMANDS.items(), 1):
            with self.subTest(name), contextlib.closing(Cable(self.daemon.port)) as cable:
                with self.script(command, 0.5, cable.port) as script:
                    cable.pulled.set()
                    self.wait_for_timeouts(count)
                    cable.close()
                    self.assertIn("lost the connection", script.communicate("pass", timeout=30)[1])

    def test_a_living_script_outlasts_its_timeout(self):
        for name, state in {"profile": "running", "speed": "running", "autotune": "tuning"}.items():
            with self.subTest(name), self.script(COMMANDS[name], 2):
                self.run_for(2.5)
                self.assertEqual(self.state(), state)

    def test_renewals_do_not_undo_anothers_stop(self):
        with motord.connect(self.address, timeout_s=0.5) as motor:
            motor.set_speed(30)
            self.daemon.call("stop")
            self.run_for(0.4)
            self.assertEqual(self.state(), "idle")
            with self.assertRaisesRegex(motord.MotorStopped, "went idle"):
                motor.wait_for_speed(60)

    def test_leaving_does_not_stop_anothers_run(self):
        with motord.connect(self.address) as motor:
            motor.set_speed(30)
            self.daemon.call("speed.set", rpm=20)
        with motord.connect(self.address) as motor:
            self.assertEqual(motor.status()["setpoint_rpm"], 20)
        self.assertEqual(self.state(), "running")

    def test_the_block_refuses_a_second_timeout(self):
        with motord.connect(self.address) as motor, self.assertRaisesRegex(ValueError, "its own"):
            motor.set_speed(30, timeout_s=600)
        with motord.connect(self.address) as motor, self.assertRaisesRegex(ValueError, "its own"):
            motor.call("timeout.set")
        self.assertEqual(self.state(), "idle")
