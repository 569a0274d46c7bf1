"""Tokens, pairing and rotation."""

import hashlib
import ssl
import time

from guarded import GuardedTest

WATCHER_METHODS = {
    "auth", "status", "stop", "config.get", "tuning.get", "log.runs", "log.read", "log.events",
    "rpc.discover",
}


class AccessTest(GuardedTest):
    def test_every_method_needs_its_token(self):
        daemon = self.start_guarded()
        watcher = self.connect(daemon, "watch")
        for name in (method["name"] for method in watcher.call("rpc.discover")["methods"]):
            if name != "auth":
                self.assert_refused(-32010, "call auth", self.connect(daemon).call, name)
            if name not in WATCHER_METHODS and not name.startswith("telemetry."):
                self.assert_refused(-32011, "only watch", watcher.call, name)
        daemon.call("speed.set", rpm=20)
        self.assertEqual(watcher.call("stop")["state"], "idle")

    def test_a_wrong_token_waits_and_locks_nobody_out(self):
        daemon = self.start_guarded()
        stranger = self.connect(daemon)
        began = time.monotonic()
        self.assert_refused(-32010, "wrong", stranger.call, "auth", token=self.token()[:-1])
        self.assertGreater(time.monotonic() - began, 0.9)
        self.assert_refused(-32010, "call auth", stranger.call, "status")
        self.connect(daemon, "control")
        daemon.wait_for(lambda _: "wrong_token" in daemon.event_codes())

    def test_the_log_names_the_client_and_never_a_token(self):
        daemon = self.start_guarded()
        daemon.call("auth", token=self.token(), name="ada\x1b")
        daemon.call("stop")
        daemon.wait_for(lambda _: "stop" in daemon.event_codes())
        events = str(daemon.call("log.events"))
        self.assertIn("ada? at 127.0.0.1:", events)
        self.assertNotIn(self.token(), events + daemon.banner + str(daemon.call("config.get")))

    def test_secrets_are_private_and_last(self):
        self.start_guarded().end()
        modes = {"control.token": 0o640, "watch.token": 0o640, "tls.key": 0o600, "tls.crt": 0o644}
        self.assertEqual({n: (self.state / n).stat().st_mode & 0o777 for n in modes}, modes)
        before = {name: (self.state / name).read_text() for name in modes}
        self.start_guarded().end()
        self.assertEqual({name: (self.state / name).read_text() for name in modes}, before)

    def test_damaged_secrets_are_set_aside(self):
        self.start_guarded().end()
        for name in "control.token", "tls.key":
            (self.state / name).write_text("")
        daemon = self.start_guarded()
        self.assert_refused(-32010, "wrong", self.connect(daemon).call, "auth", token="")
        self.assertEqual(len(list(self.state.glob("*.aside-1.*"))), 3)
        self.assert_exit(self.ctl("connect", self.pair("--address", "localhost")), 0)

    def test_a_simulation_on_loopback_takes_any_token_or_none(self):
        daemon = self.start()
        self.assertIn("listening on 127.0.0.1:", daemon.banner)
        self.assertEqual(daemon.call("status")["state"], "idle")
        self.assertEqual(daemon.call("auth", token="any"), {"access": "control"})

    def test_pair_then_connect(self):
        daemon = self.start_guarded()
        pairing = self.pair("--address", "127.0.0.1")
        der = ssl.PEM_cert_to_DER_cert((self.state / "tls.crt").read_text())
        sha256 = hashlib.sha256(der).hexdigest()
        place = f"127.0.0.1:{daemon.port}"
        self.assertEqual(pairing, f"motord://{self.token()}@{place}?sha256={sha256}")

        saved = self.folder / "motord/connection"
        self.assert_exit(self.ctl("connect", pairing.replace(sha256, "0" * 64)), 1, "not trust")
        self.assert_exit(self.ctl("connect", pairing[:-1]), 2, "64 hex digits")
        self.assertFalse(saved.exists())
        self.assert_exit(self.ctl("connect", pairing), 0, "control")
        self.assertEqual((saved.read_text(), saved.stat().st_mode & 0o777), (pairing + "\n", 0o600))
        self.assert_exit(self.ctl("speed", 40), 0)
        self.assertEqual(daemon.call("status")["setpoint_rpm"], 40)

        watching = ["env", "MOTORD_CONNECTION=" + self.pair("--watch", "--address", "127.0.0.1")]
        self.assert_exit(self.ctl("speed", 10, prefix=watching), 1, "only watch")
        self.assert_exit(self.ctl("connect", "--forget"), 0)
        self.assertFalse(saved.exists())

    def test_rotation_ends_only_the_old_tokens_sessions(self):
        daemon = self.start_guarded()
        watcher, old = self.connect(daemon, "watch"), self.token()
        self.assert_exit(self.ctl("--state-dir", self.state, "rotate"), 0, "control token is new")
        self.assertEqual(daemon.connection.lines.readline(), b"")
        self.assertEqual(watcher.call("status")["state"], "idle")
        self.assert_refused(-32010, "rotated", self.connect(daemon).call, "auth", token=old)
        self.connect(daemon, "control")
