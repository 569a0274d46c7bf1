"""Every limit of the API, with the daemon's memory capped."""

import contextlib
import json
import socket
import threading
import time

from guarded import GuardedTest

MEMORY_CAP = ["prlimit", f"--data={384 << 20}"]
STATUS = b'{"jsonrpc":"2.0","id":1,"method":"status"}'
SEGMENTS = [{"type": "hold", "rpm": 1, "duration_s": 1}] * 1001
PROFILE = {"jsonrpc": "2.0", "id": 1, "method": "profile.run", "params": {"segments": SEGMENTS}}
# Each line, and words from its refusal. Empty objects swell most when parsed.
EXCESSES = [
    (b" " * (1 << 20) + STATUS, "limit of 1048576 bytes"),
    (b"[" * 100_000, "deeper than 32"),
    (b"[" + b"{}," * 349_000 + b"{}]", "1 to 100 requests"),
    (json.dumps(PROFILE).encode(), "1000"),
]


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
        self.daemon.connection.socket.sendall(b'{"jsonrpc":"2.0","method":"none"}\n' * 20_000)
        self.assertEqual(self.daemon.call("status")["state"], "idle")
        self.assertGreater(time.monotonic() - began, 0.9)

    def test_stop_gets_through_while_every_limit_is_hit(self):
        self.daemon.call("speed.set", rpm=40)
        with self.every_limit_hit():
            time.sleep(2)
            latecomer = self.connect(self.daemon, "watch")
            self.assert_refused(-32099, "too many connections", latecomer.call, "status")
            self.assertEqual(latecomer.call("stop")["state"], "idle")
        self.assertEqual(self.daemon.call("status")["state"], "idle")

    @contextlib.contextmanager
    def every_limit_hit(self):
        """Takes every seat with clients that never read, and adds a crowd of strangers."""

        def flood(link, line):
            with contextlib.suppress(OSError):
                while True:
                    link.sendall(line + b"\n")

        lines = [line for line, _ in EXCESSES] + [STATUS, b"[" + b",".join([STATUS] * 100) + b"]"]
        links = [self.connect(self.daemon, "control").socket for _ in range(63)]
        for _ in range(200):
            self.connect(self.daemon).socket.sendall(b"{" * 1000)
        threads = [
            threading.Thread(target=flood, args=(link, lines[index % len(lines)]))
            for index, link in enumerate(links)
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            for link in links:
                link.shutdown(socket.SHUT_RDWR)
            for thread in threads:
                thread.join()
