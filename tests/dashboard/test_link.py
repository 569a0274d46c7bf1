"""What happens to the motor and the page when one loses the other."""

from bench import Daemon
from browser import DashboardTest, Keys, until
from relay import Relay


class LinkTest(DashboardTest):
    def setUp(self):
        super().setUp()
        self.daemon = self.start()
        self.relay = Relay(self.daemon.web_port)
        self.addCleanup(self.relay.close)
        self.visit(self.relay.port, "drive")

    def state_after(self, seconds):
        ticks = self.daemon.call("status")["timing"]["ticks"] + 1000 * seconds
        return self.daemon.wait_for(lambda status: status["timing"]["ticks"] > ticks)["state"]

    def test_the_motor_runs_behind_another_tab_and_stops_when_its_own_closes(self):
        self.run_at(self.daemon, 40)
        driver = self.page.driver
        own = driver.current_window_handle
        # A hidden tab cannot count on its timers.
        self.page.run("for (let id = 0; id < 9999; ++id) clearInterval(id);")
        driver.switch_to.new_window("tab")
        other = driver.current_window_handle
        self.assertEqual(self.state_after(3), "running")
        driver.switch_to.window(own)
        driver.close()
        driver.switch_to.window(other)
        self.assertEqual(self.state_after(2.2), "idle")

    def test_it_can_be_left_running(self):
        self.run_at(self.daemon, 40)
        self.page.find("[name=leave-running]").click()
        self.page.wait_for_text("#drive", "does not depend on this page")
        self.page.driver.get("about:blank")
        self.assertEqual(self.state_after(2.5), "running")

    def test_closing_does_not_stop_what_another_client_has_commanded_since(self):
        self.run_at(self.daemon, 40)
        self.daemon.call("speed.set", rpm=20)
        self.page.driver.get("about:blank")
        self.assertEqual(self.state_after(2.5), "running")

    def test_a_silent_link_stops_the_motor_and_nothing_is_replayed(self):
        self.run_at(self.daemon, 40)
        self.relay.flowing.clear()
        self.page.press("20")  # It arrives once the link is back.
        self.page.wait_for_text("#lost", "stops by itself")
        self.page.wait_for_text("#state", "no link")
        self.assertFalse(self.page.find("[name=setpoint]").is_enabled())
        self.daemon.wait_for(lambda status: status["state"] == "idle")
        self.page.press("STOP")
        self.page.wait_for_text(".messages", "STOP did not get through")
        self.relay.flowing.set()
        self.page.wait_for_text("#state", "idle")
        self.assertEqual(self.page.shown("#lost"), [])
        self.assertEqual(self.state_after(0.5), "idle")
        self.assertEqual(self.daemon.event_codes().count("speed.set"), 1)

    def test_a_slow_link_gets_fewer_ticks_and_a_fresh_state(self):
        self.relay.bytes_per_s = 60_000
        self.page.wait_for_text("#thinned", "ticks a second")
        self.run_at(self.daemon, 40)

    def test_the_page_finds_a_daemon_that_has_restarted(self):
        self.daemon.end()
        self.page.wait_for_text("#lost", "Reconnecting")
        again = Daemon(self.folder / "state", "--set", "loop.rate_hz=500")
        self.addCleanup(again.end)
        self.relay.target = again.web_port
        until(lambda: self.page.find("[name=setpoint]").is_enabled())
        self.page.type("[name=setpoint]", "20", Keys.ENTER)
        self.page.wait_for_text("#drive .legend", "20.0")
