"""A bench and a desk in network namespaces of their own, joined by one cable."""

import contextlib
import ctypes
import itertools
import os
import socket
import ssl
import subprocess
import time

from bench import Connection, rows_of
from guarded import GuardedTest
from web_socket import WebSocket, fetch, open_link

BENCH, DESK = "192.0.2.1", "192.0.2.2"
CLONE_NEWNET = 0x40000000
LIBC = ctypes.CDLL(None, use_errno=True)


def ip(*words):
    subprocess.run(["ip", *words], check=True)


class NetworkTest(GuardedTest):
    """The test itself runs on the bench, except inside at_desk()."""

    def setUp(self):
        super().setUp()
        os.environ["PATH"] += ":/usr/sbin"
        self.addCleanup(self.enter, self.this_namespace())
        self.desk, self.bench = self.new_namespace(), self.new_namespace()
        desk = f"/proc/{os.getpid()}/fd/{self.desk}"
        try:
            ip("link", "add", "cable", "type", "veth", "peer", "name", "cable", "netns", desk)
        except subprocess.CalledProcessError:
            self.skipTest("this kernel has no veth devices")
        self.plug_in(BENCH)
        with self.at_desk():
            self.plug_in(DESK)

    def this_namespace(self):
        descriptor = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        self.addCleanup(os.close, descriptor)
        return descriptor

    def new_namespace(self):
        if LIBC.unshare(CLONE_NEWNET) != 0:
            self.skipTest(f"network namespaces need root: {os.strerror(ctypes.get_errno())}")
        return self.this_namespace()

    def enter(self, namespace):
        if os.fstat(namespace).st_ino != os.stat("/proc/thread-self/ns/net").st_ino:
            self.assertEqual(LIBC.setns(namespace, CLONE_NEWNET), 0)

    def plug_in(self, address):
        ip("address", "add", f"{address}/24", "dev", "cable")
        for device in "lo", "cable":
            ip("link", "set", device, "up")

    @contextlib.contextmanager
    def at_desk(self):
        self.enter(self.desk)
        try:
            yield
        finally:
            self.enter(self.bench)

    def from_desk(self, daemon, tls):
        with self.at_desk():
            link = socket.create_connection((BENCH, daemon.port), timeout=30)
        if tls:
            context = ssl.create_default_context(cafile=self.state / "tls.crt")
            context.check_hostname = False
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            link = context.wrap_socket(link)
        connection = Connection(daemon.port, link)
        self.addCleanup(connection.close)
        return connection

    def browser_at_desk(self, daemon, tls):
        with self.at_desk():
            browser = WebSocket(open_link(daemon.web_port, BENCH, tls))
        self.addCleanup(browser.close)
        return browser

    def desk_ctl(self, *arguments):
        with self.at_desk():
            return self.ctl(*arguments)

    def start_paired(self, *arguments):
        daemon = self.start_guarded(*arguments)
        self.assert_exit(self.desk_ctl("connect", self.pair("--address", BENCH)), 0)
        return daemon

    def assert_log_is_whole(self, daemon, until_s):
        """The desk gets every row that the bench has, from the start to beyond the cut."""
        daemon.wait_for(lambda status: status["state"] == "idle")
        columns = ("log", "--to", until_s)
        on_bench = ("--state-dir", self.state, *columns)
        daemon.wait_for(lambda _: rows_of(self.ctl(*on_bench).stdout)[-1]["t_s"] > until_s - 0.3)
        times_s = [row["t_s"] for row in rows_of(self.desk_ctl(*columns).stdout)]
        self.assertEqual(times_s[0], 0)
        self.assertGreater(times_s[-1], until_s - 0.3)
        self.assertTrue(all(a < b for a, b in itertools.pairwise(times_s)))
        expected_s = [row["t_s"] for row in rows_of(self.ctl(*on_bench).stdout)]
        self.assertEqual(times_s, expected_s[: len(times_s)])
        self.assertEqual(daemon.call("status")["log"]["dropped"], 0)

    def test_the_desk_needs_tls_and_a_token(self):
        daemon = self.start_guarded()
        plain, secure = self.from_desk(daemon, tls=False), self.from_desk(daemon, tls=True)
        self.assert_refused(-32010, "must use TLS", plain.call, "auth", token=self.token())
        self.assert_refused(-32010, "call auth", secure.call, "log.runs")
        secure.call("auth", token=self.token())
        self.assert_refused(-32011, "bench itself", secure.call, "token.rotate", access="watch")

    def test_a_browser_at_the_desk_needs_them_too(self):
        daemon = self.start_guarded()
        with self.at_desk():
            plain = fetch(open_link(daemon.web_port, BENCH), "/")
        self.assertEqual(plain.status, 307)
        self.assertEqual(plain.headers["Location"], f"https://{BENCH}:{daemon.web_port}/")
        self.assertEqual(self.browser_at_desk(daemon, tls=False).status, 403)
        secure = self.browser_at_desk(daemon, tls=True)
        self.assert_refused(-32010, "call auth", secure.call, "status")
        secure.call("auth", token=self.token())
        self.assert_refused(-32011, "bench itself", secure.call, "token.rotate", access="watch")

    def test_plain_text_can_be_chosen_and_still_needs_a_token(self):
        daemon = self.start_paired("--set", "api.tls=false")
        self.assertNotIn("sha256", self.pair())
        self.assert_refused(-32010, "call auth", self.from_desk(daemon, tls=False).call, "status")
        self.assert_exit(self.desk_ctl("status"), 0, "idle")
        browser = self.browser_at_desk(daemon, tls=False)
        self.assert_refused(-32010, "call auth", browser.call, "status")

    def test_a_simulation_is_out_of_reach_by_default(self):
        self.assertRaises(ConnectionRefusedError, self.from_desk, self.start(), tls=False)

    def test_one_address_serves_the_bench_too(self):
        daemon = self.start_guarded("--set", f"api.listen={BENCH}")
        self.assertEqual(self.browser_at_desk(daemon, tls=True).status, 101)
        self.assertEqual(fetch(open_link(daemon.web_port), "/vendor/dygraph.css").status, 200)
        self.assert_exit(self.desk_ctl("connect", self.pair()), 0, BENCH)

    def test_a_cut_link_stops_a_command_with_a_timeout(self):
        daemon = self.start_paired()
        desk = self.from_desk(daemon, tls=True)
        desk.call("auth", token=self.token())
        desk.call("speed.set", rpm=40, timeout_s=2)
        ip("link", "set", "cable", "down")
        daemon.wait_for(lambda status: status["state"] == "idle")
        ip("link", "set", "cable", "up")
        self.assert_log_is_whole(daemon, until_s=2)

    def test_a_cut_link_holds_a_command_without_one(self):
        daemon = self.start_paired()
        self.assert_exit(self.desk_ctl("speed", 40), 0)
        ip("link", "set", "cable", "down")
        time.sleep(2.5)
        self.assertEqual(daemon.wait_for_speed(40)["state"], "running")
        ip("link", "set", "cable", "up")
        self.assert_exit(self.desk_ctl("stop"), 0)
        self.assert_log_is_whole(daemon, until_s=2)
        self.assertIn(f" at {DESK}:", str(daemon.call("log.events")))
