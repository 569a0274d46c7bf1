import json
import os
import signal
import subprocess
import time

from bench import BIN, BenchTest, Connection, rows_of


class DaemonTest(BenchTest):
    def test_starts_idle_and_reports_its_timing(self):
        status = self.start().call("status")
        self.assertEqual((status["state"], status["duty"], status["fault"]), ("idle", 0, None))
        self.assertEqual(set(status["timing"]["late_us"]), {"median", "p99", "p999", "max"})
        self.assertGreater(status["timing"]["compute_us"]["max"], 0)
        self.assertEqual(status["timing"]["preempt_rt"], "PREEMPT_RT" in os.uname().version)

    def test_the_histograms_count_every_tick(self):
        timing = self.start().call("status", histogram=True)["timing"]
        for name in ("late_us", "compute_us"):
            starts, ends, counts = zip(*timing[name]["bins"])
            self.assertEqual((sum(counts), starts[1:]), (timing["ticks"], ends[:-1]))
            self.assertTrue(counts[0] and counts[-1])

    def test_a_speed_set_through_nc_holds_after_the_client_leaves(self):
        daemon = self.start()
        line = '{"jsonrpc":"2.0","id":"a","method":"speed.set","params":{"rpm":40}}\r\n'
        reply = subprocess.run(
            ["nc", "-N", "127.0.0.1", str(daemon.port)], input=line, text=True, capture_output=True
        )
        self.assertEqual(json.loads(reply.stdout)["result"]["state"], "running")
        self.assertEqual(daemon.call("status")["state"], "running")
        daemon.wait_for_speed(40)

    def test_a_bad_request_names_its_field_and_changes_nothing(self):
        daemon = self.start()
        daemon.call("speed.set", rpm=20)
        self.assert_refused(-32602, "-228 to 228", daemon.call, "speed.set", rpm=1e6)
        self.assert_refused(-32602, "rpm", daemon.call, "speed.set", rpm="30")
        self.assert_refused(-32602, "timeout_s", daemon.call, "speed.set", rpm=1, timeout=1)
        self.assert_refused(-32700, "", daemon.call, "speed.set", rpm=float("nan"))
        self.assert_refused(-32602, "-1 to 1", daemon.call, "duty.set", duty=1.5)
        values = {"pid.kp": 3, "pid.kd_s": -1}
        self.assert_refused(-32602, "pid.kd_s", daemon.call, "config.set", values=values)
        values = {"safety.max_setpoint_rpm": 10}
        daemon.wait_for(lambda status: status["setpoint_rpm"] == 20)
        self.assert_refused(-32002, "stop it first", daemon.call, "config.set", values=values)
        self.assertEqual(daemon.call("config.get")["values"]["pid.kp"], 2)
        self.assertEqual(daemon.call("status")["setpoint_rpm"], 20)

    def test_a_command_that_has_expired_is_refused(self):
        daemon = self.start()
        uptime_s = daemon.wait_for(lambda status: status["uptime_s"] > 0.1)["uptime_s"]
        late = {"expires_uptime_s": uptime_s - 0.05}
        self.assert_refused(-32002, "expired", daemon.call, "speed.set", rpm=40, **late)
        self.assert_refused(-32002, "expired", daemon.call, "autotune.run", **late)
        self.assertEqual(daemon.call("status")["state"], "idle")
        started = daemon.call("speed.set", rpm=40, expires_uptime_s=uptime_s + 100)
        self.assertEqual(started["state"], "running")

    def test_only_its_own_connection_renews_a_timeout(self):
        daemon = self.start()
        other = Connection(daemon.port)
        self.addCleanup(other.close)
        daemon.call("duty.set", duty=0.3)
        self.assertTrue(daemon.call("timeout.renew")["renewed"])
        daemon.wait_for(lambda s: other.call("timeout.renew")["state"] == "idle")
        self.assertFalse(daemon.call("timeout.renew")["renewed"])
        self.assertEqual(daemon.event_codes(), ["duty.set", "timeout"])

    def test_only_its_own_connection_changes_a_timeout(self):
        daemon = self.start()
        other = Connection(daemon.port)
        self.addCleanup(other.close)
        other.call("speed.set", rpm=30, timeout_s=600)
        self.assertFalse(daemon.call("timeout.set", timeout_s=0.01)["renewed"])
        self.assertEqual(other.call("timeout.set"), {"renewed": True, "state": "running"})
        daemon.wait_for_speed(30)
        daemon.call("duty.set", duty=0.3, timeout_s=600)
        self.assert_refused(-32602, "always has a timeout", daemon.call, "timeout.set")
        daemon.call("timeout.set", timeout_s=0.05)
        daemon.wait_for(lambda status: status["state"] == "idle")
        self.assertEqual(daemon.call("timeout.set"), {"renewed": False, "state": "idle"})

    def test_every_tick_is_logged_and_outlives_the_daemon(self):
        daemon = self.start()
        daemon.call("speed.set", rpm=30)
        status = daemon.wait_for(lambda status: status["log"]["samples"] > 700)
        live = rows_of(daemon.ctl("log").stdout)
        self.assertEqual(daemon.end(), 0)
        again = self.start()
        rows = rows_of(again.ctl("log").stdout)
        run = again.call("log.runs")["runs"][0]
        self.assertGreaterEqual(len(live), status["log"]["samples"])
        self.assertEqual(rows[: len(live)], live)
        self.assertEqual(len(rows) + run["missed"], round(rows[-1]["t_s"] * 1000) + 1)
        self.assertEqual((rows[0]["t_s"], rows[-1]["duty"], run["dropped"]), (0, 0, 0))

    def test_saved_settings_return_and_unsaved_ones_do_not(self):
        daemon = self.start()
        self.assert_exit(daemon.ctl("config", "set", "pid.kp=3"), 0)
        self.assert_exit(daemon.ctl("config", "save"), 0, "pid.kp")
        self.assert_exit(daemon.ctl("controller", "rtnn"), 0)
        daemon.end()
        values = self.start().call("config.get")["values"]
        self.assertEqual((values["pid.kp"], values["control.controller"]), (3, "pid"))

    def test_a_fault_is_explained_logged_and_cleared(self):
        daemon = self.start("--set", "sim.jammed=true")
        daemon.call("speed.set", rpm=30)
        status = daemon.wait_for(lambda status: status["state"] == "fault")
        self.assertEqual((status["fault"]["code"], status["duty"]), ("no_motion", 0))
        self.assert_exit(daemon.ctl("speed", 10), 3, "jammed")
        self.assertEqual(daemon.call("stop")["state"], "fault")
        self.assertIn("no_motion", daemon.event_codes())
        self.assertEqual(daemon.call("fault.clear")["state"], "idle")

    def test_a_second_daemon_on_the_same_state_is_refused(self):
        daemon = self.start()
        daemon.call("speed.set", rpm=30)
        command = [BIN / "motord", "--sim", "--port", "0", "--state-dir", self.folder / "state"]
        self.assert_exit(subprocess.run(command, capture_output=True, text=True), 1, "another")
        self.assertEqual(daemon.call("status")["state"], "running")

    def test_an_empty_xdg_state_home_counts_as_unset(self):
        command = [BIN / "motord", "--sim", "--port", "0"]
        env = {**os.environ, "XDG_STATE_HOME": "", "HOME": str(self.folder)}
        with subprocess.Popen(
            command, env=env, cwd=self.folder, stdout=subprocess.PIPE, text=True
        ) as daemon:
            banner = daemon.stdout.readline()
            daemon.terminate()
        self.assertIn(f"logs are in {self.folder}/.local/state/motord/sim-0", banner)

    def test_without_privileges_a_simulation_runs_and_says_so(self):
        drop = ["setpriv", "--bounding-set=-sys_nice,-ipc_lock"] if os.geteuid() == 0 else []
        daemon = self.start(prefix=["prlimit", "--rtprio=0", *drop])
        self.assertIn("without real-time privileges", daemon.process.stdout.readline())
        self.assertFalse(daemon.call("status")["timing"]["realtime"])

        # A busy machine takes most of its ticks, which is no fault.
        daemon.call("speed.set", rpm=30)
        for _ in range(40):
            daemon.process.send_signal(signal.SIGSTOP)
            time.sleep(0.02)
            daemon.process.send_signal(signal.SIGCONT)
            time.sleep(0.005)
        status = daemon.call("status")
        self.assertGreater(status["timing"]["missed_ticks"], 400)
        self.assertEqual((status["state"], status["fault"]), ("running", None))

    def test_real_hardware_does_not_start_on_defaults(self):
        command = [BIN / "motord", "--config", self.write("empty.toml", "")]
        self.assert_exit(subprocess.run(command, capture_output=True, text=True), 2, "a_pin")
