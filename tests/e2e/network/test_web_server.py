"""The dashboard's port: its files, its WebSocket and who may use them."""

import hashlib
import json
import socket
import time
from pathlib import Path

from bench import Daemon
from guarded import GuardedTest
from web_socket import CLOSE, CONTINUATION, PING, PONG, WebSocket, fetch, open_link, request_bytes

SCRIPT = "/vendor/dygraph.js"


class WebTest(GuardedTest):
    def link(self, daemon, **options):
        link = open_link(daemon.web_port, **options)
        self.addCleanup(link.close)
        return link

    def browser(self, daemon, tls=False, **headers):
        browser = WebSocket(self.link(daemon, tls=tls), **headers)
        self.addCleanup(browser.close)
        return browser

    def exchange(self, daemon, request):
        link = self.link(daemon)
        link.sendall(request)
        link.shutdown(socket.SHUT_WR)
        with link.makefile("rb") as response:
            return response.read()


class FilesTest(WebTest):
    def test_a_file_is_served_whole_and_revalidated(self):
        daemon = self.start()
        self.assertIn(f"http://127.0.0.1:{daemon.web_port}/", daemon.dashboard_notice())
        response = fetch(self.link(daemon), SCRIPT)
        original = Path("/usr/share/javascript/dygraphs/dygraph.min.js").read_bytes()
        self.assertEqual((response.status, response.body), (200, original))
        self.assertEqual(response.headers.get_content_type(), "text/javascript")
        again = fetch(self.link(daemon), SCRIPT, **{"If-None-Match": response.headers["ETag"]})
        self.assertEqual(again.status, 304)
        head = f"HEAD {SCRIPT} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        first, second, rest = self.exchange(daemon, head * 2).split(b"\r\n\r\n")
        self.assertEqual((second, rest), (first, b""))
        self.assertIn(f"Content-Length: {len(original)}".encode(), first)

    def test_every_response_has_the_security_headers(self):
        daemon = self.start()
        responses = [
            fetch(self.link(daemon), SCRIPT),
            fetch(self.link(daemon), "/missing"),
            fetch(self.link(daemon), "/rpc", "POST"),
            fetch(self.link(daemon), "/rpc"),
            fetch(self.link(daemon), SCRIPT, Host="evil.example"),
            fetch(self.link(daemon), SCRIPT, Cookie="x" * 40_000),
            self.browser(daemon, Cookie="x" * 30_000),
            self.browser(daemon, **{"Sec-WebSocket-Version": "8"}),
            self.browser(daemon, **{"Sec-WebSocket-Key": None}),
        ]
        statuses = [response.status for response in responses]
        self.assertEqual(statuses, [200, 404, 405, 400, 403, 431, 101, 426, 400])
        for response in responses:
            self.assertIn("default-src 'none'", response.headers["Content-Security-Policy"])
            self.assertIn("frame-ancestors 'none'", response.headers["Content-Security-Policy"])
            self.assertEqual(response.headers["X-Frame-Options"], "DENY")
            self.assertEqual(response.headers["X-Content-Type-Options"], "nosniff")
            self.assertEqual(response.headers["Referrer-Policy"], "no-referrer")
            self.assertEqual(response.headers["Cross-Origin-Resource-Policy"], "same-origin")

    def test_what_is_not_a_plain_request_is_refused_once(self):
        daemon = self.start()
        inner = f"GET {SCRIPT} HTTP/1.1\r\nHost: localhost\r\n\r\n"
        post = f"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(inner)}\r\n\r\n"
        for request, words in (
            ('{"jsonrpc":"2.0","id":1,"method":"status"}\n', b"the one below"),
            ("nonsense\r\n\r\n", b"not understood"),
            ("\r\n\r\n", b"400 Bad Request"),
            ("GET / HTTP/1.1\r\nHost: localhost\r\nHost: localhost\r\n\r\n", b"one Host"),
            (post + inner, b"Only GET"),
        ):
            response = self.exchange(daemon, request.encode())
            self.assertIn(words, response)
            self.assertEqual(response.count(b"HTTP/1.1 "), 1)

    def test_a_class_loads_the_page_and_a_crowd_displaces_no_client(self):
        daemon = self.start()
        for link in [self.link(daemon) for _ in range(30 * 6)]:
            self.assertEqual(fetch(link, "/vendor/dygraph.css").status, 200)
        browser = self.browser(daemon)
        crowd = [self.link(daemon) for _ in range(300)]
        self.assertEqual(crowd[0].recv(1), b"")
        self.assertEqual(fetch(crowd[-1], SCRIPT).status, 200)
        for client in browser, daemon, self.browser(daemon), self.connect(daemon):
            self.assertEqual(client.call("status")["state"], "idle")
        self.assertEqual(daemon.end(), 0)


class SocketTest(WebTest):
    def test_a_message_is_one_request(self):
        daemon = self.start()
        browser = self.browser(daemon)
        request = request_bytes("speed.set", rpm=20)
        browser.send(request[:9], last=False)
        browser.send(request[9:], CONTINUATION)
        self.assertEqual(browser.receive()["result"]["state"], "running")
        for text, code in (
            (request + b"\n" + request, -32700),
            (b'{"jsonrpc":"2.0","id":1,"method":"sta\ntus"}', -32700),
            (request.ljust(2**20 + 1), -32600),
        ):
            browser.send(text)
            self.assertEqual(browser.receive()["error"]["code"], code)
        browser.send(request_bytes("stop").ljust(2**20))
        self.assertEqual(browser.receive()["result"]["state"], "idle")
        self.assertEqual(browser.call("rpc.discover"), daemon.call("rpc.discover"))
        browser.send(b"\x03\xe8", CLOSE)
        self.assertIn((CLOSE, b"\x03\xe8"), list(iter(browser.frame, None)))

    def test_a_last_stop_runs_and_half_a_message_does_not(self):
        daemon = self.start()
        browser = self.browser(daemon)
        browser.call("speed.set", rpm=20)
        browser.call("telemetry.subscribe")
        self.assertIn("method", browser.receive())
        # Otherwise closing would discard what this end has not yet sent.
        browser.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for _ in range(3):
            browser.send(request_bytes("status"))
        browser.send(request_bytes("stop"))
        browser.close()
        daemon.wait_for(lambda status: status["state"] == "idle")
        browser = self.browser(daemon)
        browser.send(request_bytes("speed.set", rpm=20), last=False)
        browser.socket.shutdown(socket.SHUT_WR)
        list(iter(browser.frame, None))
        self.assertEqual(daemon.call("status")["state"], "idle")

    def test_other_sites_are_refused(self):
        daemon = self.start()
        self.assertEqual(self.browser(daemon, Origin="http://evil.example").status, 403)
        self.assertEqual(self.browser(daemon, Host=f"evil.example:{daemon.web_port}").status, 403)
        for headers in {"Host": "localhost:9000"}, {"Origin": None}:
            self.assertEqual(self.browser(daemon, **headers).call("status")["state"], "idle")

    def test_tokens_grant_what_they_do_over_tcp(self):
        daemon = self.start_guarded()
        driver, watcher = self.browser(daemon, tls=True), self.browser(daemon)
        self.assert_refused(-32010, "call auth", driver.call, "status")
        driver.call("auth", token=self.token())
        self.assertEqual(watcher.call("auth", token=self.token("watch")), {"access": "watch"})
        self.assertEqual(driver.call("speed.set", rpm=20)["state"], "running")
        self.assert_refused(-32011, "only watch", watcher.call, "speed.set", rpm=10)
        self.assertEqual(watcher.call("stop")["state"], "idle")
        daemon.call("token.rotate", access="watch")
        self.assertIsNone(watcher.receive())
        stranger = self.browser(daemon)
        self.assert_refused(-32099, "before auth", stranger.call, "auth", token="x" * 2000)

    def test_stalled_clients_are_closed_and_quiet_or_slow_ones_are_not(self):
        daemon = self.start()
        slow = self.link(daemon)
        slow.sendall(b"GET / HTT")
        quiet, vanished, stalled, behind = (self.browser(daemon) for _ in range(4))
        behind.send(b"[" + b",".join([request_bytes("rpc.discover")] * 40) + b"]")
        vanished.call("motor.reserve")
        stalled.call("telemetry.subscribe")
        for _ in range(1000):
            stalled.send(request_bytes("rpc.discover"))
        for _ in range(7):
            self.assertEqual(quiet.frame()[0], PING)
            quiet.send(b"", PONG)
        daemon.wait_for(lambda status: quiet.call("status")["reserved_by"] is None)
        self.assertEqual(len(behind.receive()), 40)
        self.assertEqual(behind.call("status")["state"], "idle")
        self.assertEqual(slow.recv(1), b"")
        # Sending to a socket that the daemon has closed fails.
        with self.assertRaises(ConnectionError):
            for _ in range(300):
                stalled.send(b"", PING)
                time.sleep(0.1)


class AddressTest(WebTest):
    def pairing(self, *arguments):
        return json.loads(self.ctl("--state-dir", self.state, "--json", "pair", *arguments).stdout)

    def test_pair_prints_a_link_and_the_fingerprint(self):
        daemon = self.start_guarded()
        certificate = self.link(daemon, tls=True).getpeercert(binary_form=True)
        fingerprint = hashlib.sha256(certificate).digest().hex(":").upper()
        link = f"https://bench.example:{daemon.web_port}/#token="
        printed = self.ctl("--state-dir", self.state, "pair", "--address", "bench.example")
        self.assertRegex(printed.stdout, r"\Amotord://\S+\n\Z")
        self.assertIn(link + self.token(), printed.stderr)
        self.assertIn(fingerprint, printed.stderr)
        watch = self.pairing("--watch", "--address", "bench.example")
        self.assertEqual(watch["dashboard"], link + self.token("watch"))
        self.assertEqual(watch["fingerprint"], fingerprint)

    def test_the_dashboard_can_be_turned_off(self):
        self.start().end()
        daemon = self.start("--set", "api.dashboard=false")
        self.assertIn("api.dashboard is false", daemon.dashboard_notice())
        self.assertIsNone(self.pairing()["dashboard"])

    def test_two_motors_start_on_adjacent_ports_in_either_order(self):
        lower = self.start()
        upper = Daemon(self.folder / "upper", port=lower.web_port)
        self.addCleanup(upper.end)
        self.assertEqual(upper.call("status")["state"], "idle")
        lower.wait_for(lambda _: "no_dashboard" in lower.event_codes())
        lower.wait_for(lambda _: self.pairing()["dashboard"] is None)
        lower.end()
        lower = self.start(port=lower.port)
        self.assertRegex(lower.dashboard_notice(), "no dashboard.*already in use")
        self.assertEqual(lower.call("status")["state"], "idle")
