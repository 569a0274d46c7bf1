"""The dashboard of a real motord, in headless Chromium."""

import os
import shutil
import time

from bench import BenchTest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server"
).split()
SHOWN = "[...document.querySelectorAll(args[0])].filter((one) => one.checkVisibility())"


def until(condition, most_s=40):
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + most_s
    while True:
        try:
            if result := condition():
                return result
        except StaleElementReferenceException:
            pass
        if time.monotonic() > deadline:
            raise AssertionError(f"still not so after {most_s} s")
        time.sleep(0.05)


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.accept_insecure_certs = True
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )
        self.driver.set_script_timeout(120)
        self.resize(1280, 800)

    def resize(self, width, height, phone=False):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})

    def open(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)

    def shown(self, selector):
        return self.run(f"return {SHOWN}", selector)

    def find(self, selector):
        return until(lambda: self.shown(selector))[0]

    def text(self, selector):
        return "\n".join(self.run(f"return {SHOWN}.map((one) => one.innerText)", selector))

    def wait_for_text(self, selector, words):
        try:
            until(lambda: words.lower() in self.text(selector).lower())
        except AssertionError:
            raise AssertionError(f"no {words!r} in {self.text(selector)!r}") from None

    def press(self, label):
        """Clicks the button or link whose text starts so."""
        path = f"//*[self::button or self::a][starts-with(normalize-space(), '{label}')]"

        def click():
            for found in self.driver.find_elements(By.XPATH, path):
                if found.is_displayed() and found.is_enabled():
                    found.click()
                    return True

        until(click)

    def type(self, selector, *keys):
        """Types over what the field holds."""
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, *keys)

    def swipe(self, selector, *fingers):
        """Each finger goes from one distance to another, in pixels from the element's left edge."""
        box = self.find(selector).rect
        for step, kind in enumerate(["touchStart", *["touchMove"] * 10]):
            places = [box["x"] + start + (end - start) * step / 10 for start, end in fingers]
            points = [{"id": i, "x": x, "y": box["y"] + 40} for i, x in enumerate(places)]
            self.touch(kind, points)
        self.touch("touchEnd", [])

    def touch(self, kind, points):
        event = {"type": kind, "touchPoints": points}
        self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    def choose(self, selector, text):
        Select(self.find(selector)).select_by_visible_text(text)

    def run(self, body, *arguments):
        """Runs the body of an async function in the page."""
        script = f"return (async (...args) => {{ {body} }})(...arguments)"
        return self.driver.execute_script(script, *arguments)

    def errors(self):
        """Exceptions and breaches of the content security policy. A lost link is neither."""
        entries = self.driver.get_log("browser")
        return [entry["message"] for entry in entries if "WebSocket" not in entry["message"]]


class DashboardTest(BenchTest):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.driver.quit)

    def tearDown(self):
        self.page.driver.get("about:blank")
        self.page.resize(1280, 800)
        self.assertEqual(self.page.errors(), [])

    def visit(self, port, view):
        self.page.open(f"http://127.0.0.1:{port}/#{view}")
        self.page.find(f"#{view}")

    def run_at(self, daemon, rpm):
        self.page.type("[name=setpoint]", str(rpm), Keys.ENTER)
        daemon.wait_for(lambda status: status["setpoint_rpm"] == rpm)
        self.page.wait_for_text("#state", "running")
