import json
import os
import re
import subprocess
import time

from bench import BIN, BenchTest, rows_of
from cutting_relay import CuttingRelay


def has_ended(status):
    return status["state"] == "idle" and not status["log"]["live"]


class LogTest(BenchTest):
    def follow(self, port, *arguments):
        command = [BIN / "motorctl", "--port", str(port), "log", "--follow", *arguments]
        with open(self.folder / "followed", "w") as output:
            process = subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def followed(self):
        return (self.folder / "followed").read_text()

    def test_every_change_of_command_is_logged_or_counted(self):
        daemon = self.start()
        bursts = [[10 + step / 10 for step in range(130)], [40, 70], [40], [0]]
        for burst in bursts:
            for rpm in burst:
                daemon.call("speed.set", rpm=rpm)
            time.sleep(1.05)  # Earns one more event.

        def accounted_for():
            events = daemon.call("log.events", limit=200)["events"]
            text = "".join(event["message"] for event in events)
            return text.count("speed.set") + sum(map(int, re.findall(r"after (\d+)", text)))

        daemon.wait_for(lambda _: accounted_for() == sum(map(len, bursts)), most_s=10)

    def test_follow_survives_cut_links_with_no_row_twice_or_missing(self):
        daemon = self.start()
        relay = CuttingRelay(daemon.port, 20000)
        daemon.call("speed.set", rpm=30)
        follower = self.follow(relay.port)
        daemon.wait_for(lambda _: relay.cuts == 3 and self.followed().count("\n") > 1500)
        daemon.call("stop")
        self.assertEqual(follower.wait(60), 0)
        self.assertTrue(self.followed() == daemon.ctl("log").stdout)

    def test_follow_gives_up_on_a_killed_daemon_and_the_rows_it_saw_are_stored(self):
        daemon = self.start()
        daemon.call("speed.set", rpm=30)
        follower = self.follow(daemon.port, "--retry", "0.5", "--json")
        daemon.wait_for(lambda _: self.followed().count("\n") > 500)
        daemon.process.kill()
        self.assertEqual(follower.wait(60), 1)
        self.assertIn("incomplete", follower.stderr.read())
        self.assertIn("speed_rpm", json.loads(self.followed().splitlines()[-1]))
        self.assertTrue(self.start().ctl("log", "--json").stdout.startswith(self.followed()))

    def test_open_loop_has_no_tracking_error(self):
        daemon = self.start()
        daemon.call("duty.set", duty=0.3, timeout_s=0.2)
        daemon.wait_for(has_ended)
        self.assertIsNone(daemon.call("log.runs")["runs"][0]["rms_error_rpm"])


class BadDiskTest(BenchTest):
    """Each daemon has mounts of its own, which end with it."""

    def start_after(self, mount):
        (self.folder / "state").mkdir(exist_ok=True)
        prefix = ["unshare", "-rm", "sh", "-c", f'{mount} && exec "$@"', self.folder / "state"]
        if subprocess.run([*prefix, "true"], capture_output=True).returncode != 0:
            self.skipTest("this system allows no private mounts")
        return self.start(prefix=prefix)

    def fill_disk_in_mid_run(self, leave_bytes, error):
        daemon = self.start_after('mount -t tmpfs -o size=16m disk "$0"')
        state = f"/proc/{daemon.process.pid}/root{self.folder}/state"
        daemon.call("speed.set", rpm=30)
        daemon.wait_for_speed(30)
        daemon.call("log.runs")
        with open(f"{state}/filler", "wb", buffering=0) as filler:
            disk = os.statvfs(state)
            filler.write(bytes(disk.f_bavail * disk.f_frsize - leave_bytes))
        status = daemon.wait_for(lambda status: status["log"]["dropped"] > 500)
        self.assertIn(error, status["log"]["last_error"])
        daemon.wait_for_speed(30)
        os.remove(f"{state}/filler")
        daemon.wait_for(lambda status: not status["log"]["failing"])
        daemon.call("stop")
        log = daemon.wait_for(has_ended)["log"]

        gaps = daemon.call("log.read", points=1)["gaps"]
        self.assertEqual(sum(gap["samples"] for gap in gaps), log["dropped"])
        fetched = daemon.ctl("log")
        self.assertEqual(len(rows_of(fetched.stdout)), log["samples"])
        self.assertIn(f"{log['dropped']} samples dropped", fetched.stderr)
        self.assertLessEqual({"log_failing", "log_recovered"}, set(daemon.event_codes()))

    def test_a_nearly_full_disk_leaves_a_counted_gap(self):
        self.fill_disk_in_mid_run(700_000, "nearly full")

    def test_a_full_disk_leaves_a_counted_gap(self):
        self.fill_disk_in_mid_run(0, "full")

    def test_a_read_only_folder_still_drives_and_serves_old_runs(self):
        daemon = self.start()
        daemon.call("speed.set", rpm=10, timeout_s=0.2)
        daemon.wait_for(has_ended)
        stored = daemon.ctl("log").stdout
        daemon.end()
        daemon = self.start_after('mount --bind -o ro "$0" "$0"')
        daemon.call("speed.set", rpm=30)
        daemon.wait_for_speed(30)
        log = daemon.wait_for(lambda status: status["log"]["dropped"] > 0)["log"]
        self.assertIn("Read-only", log["last_error"])
        self.assertTrue(daemon.ctl("log", "--run", 1).stdout == stored)
        self.assert_exit(daemon.ctl("log"), 1, "could not be stored")
        self.assertEqual(daemon.end(), 0)
