"""Live, Runs and Health, and the layout on a phone."""

from browser import DashboardTest, Keys, until
from selenium.webdriver import ActionChains

MARKUP = '<img src=x onerror="document.title=1">'


class ViewTest(DashboardTest):
    def setUp(self):
        super().setUp()
        self.daemon = self.start()

    def record(self, rpm):
        self.daemon.call("profile.run", segments=[{"type": "hold", "rpm": rpm, "duration_s": 2}])
        self.daemon.wait_for(lambda status: status["log"]["samples"] and not status["log"]["live"])

    def shown_times_s(self):
        return [float(text.replace("−", "-")) for text in self.page.text(".labels *").split()]

    def shown_span_s(self):
        times_s = self.shown_times_s()
        return times_s[-1] - times_s[0]

    def test_live_pauses_zooms_measures_and_adds_a_column(self):
        self.visit(self.daemon.web_port, "live")
        self.daemon.call("speed.set", rpm=30)
        self.page.wait_for_text(".legend", "30.0")
        self.page.choose("#live .add-column", "late_us")
        self.page.wait_for_text(".chart h3", "late_us µs")
        drag = ActionChains(self.page.driver).click_and_hold(self.page.find(".plot"))
        drag.move_by_offset(120, 0).release().perform()
        until(lambda: self.shown_span_s() < 1.5)
        self.assertEqual(self.page.text(".pause"), "Resume")
        self.page.press("Cursors")
        self.page.wait_for_text(".position", "Hz")
        before = self.page.text(".position")
        self.page.find(".cursor").send_keys(Keys.SHIFT, Keys.ARROW_LEFT)
        until(lambda: self.page.text(".position") != before)
        self.page.press("Resume")
        until(lambda: self.shown_span_s() == 10)

    def test_two_fingers_zoom_and_one_pans(self):
        self.page.resize(800, 640, phone=True)
        self.visit(self.daemon.web_port, "live")
        self.daemon.call("speed.set", rpm=30)
        self.page.wait_for_text(".legend", "30.0")
        self.page.swipe(".plot", (200, 80), (260, 380))
        until(lambda: 1 <= self.shown_span_s() <= 2)
        first_s = self.shown_times_s()[0]
        self.page.swipe(".plot", (500, 100))
        until(lambda: self.shown_times_s()[0] > first_s + 0.5)
        self.assertEqual(self.page.run("return visualViewport.scale"), 1)

    def test_runs_are_named_overlaid_zoomed_to_ticks_downloaded_and_deleted(self):
        self.record(20)
        self.daemon.call("config.set", values={"pid.kp": 1.5})
        self.record(50)
        self.visit(self.daemon.web_port, "runs")
        self.page.wait_for_text("#figures", "Run 2")
        self.page.type("[name=notes]", MARKUP)
        self.page.type("[name=name]", MARKUP, Keys.ENTER)
        self.page.wait_for_text("ul.runs", MARKUP)
        self.page.press("Overlay")
        self.page.wait_for_text("#figures", "pid.kp\t1.500\t2.000")
        self.assertIn(MARKUP, self.page.text("#figures"))
        self.assertEqual(self.page.run("return document.images.length"), 0)

        self.page.find(".stack").send_keys("+", Keys.ARROW_LEFT * 9, "+" * 12)
        until(lambda: self.shown_span_s() <= 0.005)
        self.page.press("Cursors")
        self.page.wait_for_text(".legend", "run 2 reference\nA 50.")
        self.assertIn("run 1 reference\nA 20.", self.page.text(".legend"))

        saving = {"behavior": "allow", "downloadPath": str(self.folder)}
        self.page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
        self.page.press("Download CSV")
        saved, expected = self.folder / "run-2.csv", self.daemon.ctl("log").stdout
        until(lambda: saved.exists() and saved.read_text() == expected)

        self.page.press("Delete")
        self.assertEqual(len(self.daemon.call("log.runs")["runs"]), 2)
        self.page.press("Delete for good")
        until(lambda: len(self.page.shown("ul.runs li")) == 1)

    def test_a_run_that_another_client_deletes_is_closed(self):
        self.record(20)
        self.visit(self.daemon.web_port, "runs")
        self.page.wait_for_text("#figures", "Run 1")
        self.daemon.call("log.delete", run=1)
        until(lambda: not self.page.shown("#figures"))

    def test_health_shows_lateness_and_events_as_text(self):
        self.daemon.call("motor.reserve", name=MARKUP)
        self.daemon.call("config.set", values={"sim.lost_edge_fraction": 0.01})
        self.daemon.call("speed.set", rpm=30)
        self.visit(self.daemon.web_port, "health")
        self.page.wait_for_text("#reserved", MARKUP)
        self.page.wait_for_text("#events", "speed.set")
        self.page.wait_for_text("#health", "Lost edges\t⚠")
        self.assertGreater(len(self.page.shown(".histogram i")), 3)
        self.assertEqual(self.page.run("return document.images.length"), 0)

    def test_on_a_phone_nothing_overflows_and_stop_stays_in_view(self):
        self.record(20)
        self.page.resize(360, 640, phone=True)
        for view in ["live", "drive", "learning", "runs", "health"]:
            self.visit(self.daemon.web_port, view)
            self.page.find(".histogram" if view == "health" else "canvas")
            overflow, reached = self.page.run(
                """
                const main = document.querySelector("main");
                main.scrollTop = 1e6;
                return [main.scrollWidth - main.clientWidth, document.elementFromPoint(320, 30).id];
                """
            )
            self.assertEqual((view, overflow, reached), (view, 0, "stop"))

    def test_a_report_draws_itself_from_a_file(self):
        self.record(20)
        self.daemon.call("log.update", run=1, name=f"</script>{MARKUP}")
        report = self.folder / "report.html"
        self.assert_exit(self.daemon.ctl("log", "--report", report), 0)
        self.page.open(report.as_uri())
        self.page.wait_for_text("h1", MARKUP)
        self.page.find("canvas")
        self.page.press("Cursors")
        self.page.wait_for_text(".legend", "A 20.0")
