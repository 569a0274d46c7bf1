"""The guardian on a simulated motor. The rig shows it cutting a real PWM, and how soon."""

import os
import signal
import time
from pathlib import Path

from bench import BenchTest


def guardian_of(daemon):
    pid = daemon.process.pid
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())


def is_alive(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


class GuardianTest(BenchTest):
    def running(self):
        daemon = self.start()
        daemon.call("speed.set", rpm=30)
        daemon.wait_for_speed(30)
        return daemon

    def test_has_its_own_name_and_session_and_ignores_polite_signals(self):
        daemon = self.running()
        guardian = guardian_of(daemon)
        self.assertEqual(os.getsid(guardian), guardian)
        for file in ("comm", "cmdline"):
            name = Path(f"/proc/{guardian}/{file}").read_text().strip("\0\n")
            self.assertEqual(name, "motor-guardian")
        for polite in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGTSTP):
            os.kill(guardian, polite)
        time.sleep(0.7)
        self.assertEqual(daemon.call("status")["state"], "running")

    def test_a_frozen_daemon_resumes_in_fault(self):
        daemon = self.running()
        daemon.process.send_signal(signal.SIGSTOP)
        time.sleep(0.7)
        daemon.process.send_signal(signal.SIGCONT)
        status = daemon.call("status")
        self.assertEqual((status["fault"]["code"], status["duty"]), ("frozen", 0))
        daemon.call("fault.clear")
        daemon.call("speed.set", rpm=30)
        daemon.wait_for_speed(30)

    def test_the_daemon_faults_for_good_without_it(self):
        daemon = self.running()
        os.kill(guardian_of(daemon), signal.SIGKILL)
        status = daemon.wait_for(lambda status: status["state"] == "fault")
        self.assertEqual(status["fault"]["code"], "guardian_lost")
        self.assert_refused(-32001, "restart motord", daemon.call, "fault.clear")

    def test_it_ends_with_a_killed_daemon_whose_successor_starts_idle(self):
        daemon = self.running()
        guardian = guardian_of(daemon)
        daemon.process.kill()
        daemon.process.wait()
        self.start().wait_for(lambda status: status["state"] == "idle" and not is_alive(guardian))
