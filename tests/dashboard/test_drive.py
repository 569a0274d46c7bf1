"""The Drive view."""

from bench import ROOT
from browser import DashboardTest, Keys, until
from selenium.webdriver import ActionChains


class DriveTest(DashboardTest):
    def setUp(self):
        super().setUp()
        self.daemon = self.start()
        self.visit(self.daemon.web_port, "drive")

    def setting(self, key):
        return self.daemon.call("config.get")["values"][key]

    def wait_for_state(self, state):
        self.daemon.wait_for(lambda status: status["state"] == state)
        self.page.wait_for_text("#state", state)

    def test_stop_is_a_button_and_a_key_that_works_inside_a_field(self):
        self.run_at(self.daemon, 40)
        self.page.wait_for_text(".readout:first-child", "40.0")
        self.page.press("STOP")
        self.wait_for_state("idle")
        self.run_at(self.daemon, -30)
        self.page.find("[name=setpoint]").send_keys(Keys.ESCAPE)
        self.wait_for_state("idle")
        self.assertNotIn("timeout", self.daemon.event_codes())

    def test_after_escape_nothing_half_done_takes_effect(self):
        self.page.type("[name='pid.kp']", "25")
        self.page.press("40")
        self.wait_for_state("running")
        ActionChains(self.page.driver).send_keys(Keys.ESCAPE, Keys.SPACE).perform()
        self.wait_for_state("idle")
        self.assertEqual(self.page.find("[name='pid.kp']").get_property("value"), "2")
        self.assertEqual(self.setting("pid.kp"), 2)
        self.assertEqual(self.daemon.event_codes().count("speed.set"), 1)

    def test_a_refused_setpoint_says_why(self):
        self.page.type("[name=setpoint]", "9999", Keys.ENTER)
        self.page.wait_for_text(".messages", "rpm must be")
        self.assertEqual(self.daemon.call("status")["state"], "idle")

    def test_gains_are_edited_live_in_forms_that_follow_the_controller(self):
        self.page.wait_for_text(".settings", "Duty for an error of the whole no-load speed")
        self.page.type("[name='pid.kp']", "1.25", Keys.ENTER)
        until(lambda: self.setting("pid.kp") == 1.25)
        self.page.type("[name='pid.kp']", "-1", Keys.ENTER)
        self.page.wait_for_text(".settings .bad", "pid.kp must be")
        self.assertEqual(self.page.find("[name='pid.kp']").get_property("value"), "1.25")
        self.page.choose("[name=controller]", "rtnn")
        self.page.find("[name='rtnn.angle_neurons']").click()
        until(lambda: self.setting("rtnn.angle_neurons") is False)

    def test_a_fault_shows_its_remedy_and_is_cleared(self):
        self.daemon.call("config.set", values={"sim.jammed": True})
        self.page.press("40")
        self.page.wait_for_text("#fault", "Check for a jammed shaft")
        self.page.press("Clear the fault")
        self.wait_for_state("idle")
        self.assertEqual(self.page.shown("#fault"), [])

    def test_a_profile_is_opened_edited_and_played(self):
        chooser = self.page.driver.find_element("css selector", "[type=file]")
        typo = {"segments": [{"type": "hold", "rpm": 1, "duration": 1}]}
        chooser.send_keys(str(self.write("typo.json", typo)))
        self.page.wait_for_text(".messages", 'takes no "duration"')
        text = (ROOT / "examples/step_and_reversal.json").read_text()
        windows_text = "\ufeff" + text.replace("\n", "\r\n").replace("hold", "Hold")
        chooser.send_keys(str(self.write("windows.json", windows_text)))
        until(lambda: len(self.page.shown(".segments input")) == 6)
        self.page.type(".segments [name=rpm]", "25")
        self.page.press("Play")
        self.page.wait_for_text("[aria-label=Profile]", "finished")
        rows = self.daemon.call("log.read", columns=["setpoint_rpm"], limit=9999)["rows"]
        self.assertEqual(list(dict.fromkeys(row[0] for row in rows)), [25, -40, 0])

    def test_an_autotune_shows_its_progress_and_ends_with_the_page(self):
        self.page.press("Autotune")
        self.page.wait_for_text("[aria-label=Autotune]", "stepping")
        until(lambda: self.page.find("progress").get_property("value") > 0.05)
        self.page.driver.get("about:blank")
        status = self.daemon.wait_for(lambda status: status["state"] == "idle")
        self.assertEqual(status["autotune"]["state"], "failed")

    def test_two_clicks_show_the_networks_learn(self):
        def feedback_swing(from_s):
            self.daemon.wait_for(lambda status: status["profile"]["elapsed_s"] > from_s + 1.5)
            span = {"from_s": from_s, "to_s": from_s + 1}
            page = self.daemon.call("log.read", columns=["duty_feedback"], points=1, **span)
            return page["max"][0][0] - page["min"][0][0]

        self.page.press("1.")
        self.wait_for_state("running")
        frozen = feedback_swing(1.5)
        self.page.press("2.")
        learned = feedback_swing(self.daemon.call("status")["profile"]["elapsed_s"] + 4)
        self.assertLess(learned, frozen / 2)
        self.page.press("Learning")
        self.page.wait_for_text(".networks", "speed step 10")
