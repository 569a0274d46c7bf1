"""A simulated motord that asks for a token, as one on real hardware does."""

import os
from unittest import mock

from bench import BenchTest, Connection, motorctl


class GuardedTest(BenchTest):
    ctl = staticmethod(motorctl)

    def setUp(self):
        super().setUp()
        self.state = self.folder / "state"
        self.enterContext(mock.patch.dict(os.environ, XDG_CONFIG_HOME=str(self.folder)))
        os.environ.pop("MOTORD_CONNECTION", None)

    def token(self, access="control"):
        return (self.state / f"{access}.token").read_text().strip()

    def start_guarded(self, *arguments, **options):
        daemon = self.start("--set", "api.listen=::", *arguments, **options)
        daemon.call("auth", token=self.token())
        return daemon

    def connect(self, daemon, access=None):
        connection = Connection(daemon.port)
        self.addCleanup(connection.close)
        if access:
            self.assertEqual(connection.call("auth", token=self.token(access)), {"access": access})
        return connection

    def pair(self, *arguments, **options):
        result = self.ctl("--state-dir", self.state, "pair", *arguments, **options)
        self.assert_exit(result, 0, "motord://")
        return result.stdout.strip()
