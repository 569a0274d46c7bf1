"""Tokens, and pages from elsewhere."""

import http.server
import json
import threading

from browser import DashboardTest, Keys, until


class Elsewhere(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<body>Another site</body>")

    def log_message(self, *arguments):
        pass


class SignInTest(DashboardTest):
    def start_guarded(self):
        self.daemon = self.start("--set", "api.listen=0.0.0.0")
        self.address = f"https://127.0.0.1:{self.daemon.web_port}/"

    def link(self, *options):
        pair = ["--state-dir", self.folder / "state", "pair", "--address", "127.0.0.1", "--json"]
        return json.loads(self.daemon.ctl(*pair, *options).stdout)["dashboard"]

    def test_the_link_from_pair_signs_in_over_tls(self):
        self.start_guarded()
        self.page.open(self.link().replace("http:", "https:"))
        self.page.press("40")
        self.page.wait_for_text("#state", "running")
        self.assertEqual(self.page.driver.current_url, self.address)
        self.page.driver.refresh()
        self.page.press("Sign out")
        self.page.find("#sign-in")

    def test_a_rotated_token_signs_the_page_out_and_its_motor_stops(self):
        self.start_guarded()
        self.page.open(self.link())
        self.page.press("40")
        self.page.wait_for_text("#state", "running")
        local = ["--state-dir", self.folder / "state"]
        self.assert_exit(self.daemon.ctl(*local, "rotate"), 0)
        self.page.wait_for_text("#sign-in", "the token is wrong")
        until(lambda: self.daemon.ctl(*local, "status", "--json").stdout.count('"state":"idle"'))

    def test_a_wrong_token_is_refused_and_a_watcher_can_only_stop(self):
        self.start_guarded()
        self.page.open(self.address)
        self.page.type("#sign-in input", "guess", Keys.ENTER)
        self.page.wait_for_text("#sign-in", "the token is wrong")
        self.page.type("#sign-in input", self.link("--watch"), Keys.ENTER)
        self.page.wait_for_text(".identity", "Watch only")
        self.assert_exit(self.daemon.ctl("--state-dir", self.folder / "state", "speed", 30), 0)
        self.page.press("Drive")
        self.page.wait_for_text("#state", "running")
        self.assertFalse(self.page.find("[name=setpoint]").is_enabled())
        self.page.press("STOP")
        self.page.wait_for_text("#state", "idle")

    def test_another_site_can_neither_connect_nor_frame(self):
        daemon = self.start()
        site = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Elsewhere)
        threading.Thread(target=site.serve_forever, daemon=True).start()
        self.addCleanup(site.server_close)
        self.addCleanup(site.shutdown)
        self.page.open(f"http://127.0.0.1:{site.server_port}/")
        outcome = self.page.run(
            """
            const frame = Object.assign(document.createElement("iframe"), {src: `http${args[0]}`});
            await new Promise((done) => document.body.appendChild(frame).onload = done);
            const socket = new WebSocket(`ws${args[0]}rpc`);
            return (await new Promise((done) => socket.onopen = socket.onerror = done)).type;
            """,
            f"://127.0.0.1:{daemon.web_port}/",
        )
        self.assertEqual(outcome, "error")
        self.page.driver.switch_to.frame(0)
        self.assertEqual(self.page.shown("#stop"), [])
        self.page.driver.switch_to.default_content()
        self.page.errors()
