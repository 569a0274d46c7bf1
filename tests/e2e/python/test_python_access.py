"""The Python package against a daemon that asks for tokens."""

import hashlib
import socket
import ssl
from unittest import mock

from bench import BenchTest
from python_package import motord


class AccessTest(BenchTest):
    def setUp(self):
        super().setUp()
        self.place = f"127.0.0.1:{self.start('--set', 'api.listen=0.0.0.0').port}"
        self.state = self.folder / "state"
        self.enterContext(mock.patch.object(motord.connection, "STATE_FOLDER", self.state / "none"))

    def pairing(self, access, sha256=None):
        token = (self.state / f"{access}.token").read_text().strip()
        return f"motord://{token}@{self.place}" + (f"?sha256={sha256}" if sha256 else "")

    def assert_code(self, code, call, *arguments):
        with self.assertRaises(motord.RpcError) as caught:
            call(*arguments)
        self.assertEqual(caught.exception.code, code)

    def test_a_whole_experiment_over_pinned_tls(self):
        host, port = self.place.split(":")
        certificate = ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate((host, int(port))))
        pairing = self.pairing("control", hashlib.sha256(certificate).hexdigest())
        with motord.connect(pairing, timeout_s=60) as motor:
            motor.set_speed(30)
            motor.wait_for_speed(30)
            self.assertEqual(max(motor.log()["setpoint_rpm"]), 30)
        with motord.connect(self.pairing("watch")) as watcher:
            self.assertEqual(watcher.status()["state"], "idle")

    def test_another_certificate_never_gets_the_token(self):
        with mock.patch.object(motord.connection.Connection, "send") as send:
            with self.assertRaisesRegex(ConnectionError, "not the paired one"):
                motord.connect(self.pairing("control", "0" * 64))
        send.assert_not_called()

    def test_a_watcher_cannot_command(self):
        with motord.connect(self.pairing("watch")) as watcher:
            self.assert_code(motord.ErrorCode.MAY_ONLY_WATCH, watcher.set_speed, 30)

    def test_a_wrong_or_missing_token_is_refused(self):
        for address in (self.place, f"motord://wrong@{self.place}"):
            self.assert_code(motord.ErrorCode.NOT_AUTHENTICATED, motord.connect, address)

    def test_the_local_token_is_used_on_loopback_only(self):
        motord.connection.STATE_FOLDER = self.state
        with motord.connect(self.place) as motor:
            self.assertEqual(motor.call("fault.clear"), {"state": "idle"})
        with mock.patch.object(socket.socket, "getpeername", return_value=("192.0.2.1", 1)):
            self.assert_code(motord.ErrorCode.NOT_AUTHENTICATED, motord.connect, self.place)
