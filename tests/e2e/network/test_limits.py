"""Every limit of the API, with the daemon's memory capped."""

import os
import time

from flood import EXCESSES, STATUS, every_limit_hit
from guarded import GuardedTest

# A sanitizer maps terabytes of shadow memory, so it cannot start under the cap.
MEMORY_CAP = [] if "MOTORD_SANITIZER" in os.environ else ["prlimit", f"--data={384 << 20}"]


def answer_to(connection, line):
    connection.socket.sendall(line + b"\n")
    return connection.lines.readline().decode()


class LimitsTest(GuardedTest):
    def setUp(self):
        super().setUp()
        self.daemon = self.start_guarded(prefix=MEMORY_CAP)

    def test_each_excess_is_named_and_the_connection_carries_on(self):
        for line, words in EXCESSES:
            self.assertIn(words, answer_to(self.daemon.connection, line))
        self.assertEqual(self.daemon.call("status")["state"], "idle")

    def test_a_stranger_gets_little(self):
        silent, wordy, insistent = (self.connect(self.daemon) for _ in range(3))
        self.assertIn("8 lines of 1024 bytes", answer_to(wordy, STATUS.ljust(1025)))
        for _ in range(8):
            self.assertIn("-32010", answer_to(insistent, STATUS))
        self.assertIn("8 lines", answer_to(insistent, STATUS))
        for stranger in wordy, insistent, silent:
            self.assertEqual(stranger.lines.readline(), b"")
        self.assertEqual(self.daemon.call("status")["state"], "idle")

    def test_a_flood_is_slowed_and_not_lost(self):
        began = time.monotonic()
        self.daemon.connection.socket.settimeout(200)  # It covers the whole flood.
        self.daemon.connection.socket.sendall(b'{"jsonrpc":"2.0","method":"none"}\n' * 200_000)
        self.assertEqual(self.daemon.call("status")["state"], "idle")
        self.assertGreater(time.monotonic() - began, 0.9)

    def test_stop_gets_through_while_every_limit_is_hit(self):
        self.daemon.call("speed.set", rpm=40)
        with every_limit_hit(lambda access: self.connect(self.daemon, access)):
            time.sleep(2)
            latecomer = self.connect(self.daemon, "watch")
            self.assert_refused(-32099, "too many connections", latecomer.call, "status")
            self.assertEqual(latecomer.call("stop")["state"], "idle")
        self.assertEqual(self.daemon.call("status")["state"], "idle")
