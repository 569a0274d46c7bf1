import shlex

from bench import BIN, BenchTest, Connection


class ReservationTest(BenchTest):
    def test_others_can_only_watch_and_stop_until_its_holder_leaves(self):
        daemon = self.start()
        holder = Connection(daemon.port)
        holder.call("motor.reserve", name="group 3")
        holder.call("speed.set", rpm=20)
        for method, params in (
            ("speed.set", {"rpm": 5}),
            ("config.set", {"values": {"pid.kp": 1}}),
            ("autotune.run", {}),
            ("motor.reserve", {}),
            ("motor.release", {}),
        ):
            self.assert_refused(-32002, "group 3", daemon.call, method, **params)
        self.assert_refused(-32002, "has ended", daemon.call, "motor.reserve", key="guess")
        self.assertIn("group 3", daemon.call("status")["reserved_by"])
        self.assertEqual(daemon.call("stop")["state"], "idle")
        holder.close()
        daemon.wait_for(lambda status: status["reserved_by"] is None)
        daemon.call("speed.set", rpm=5)

    def test_motorctl_shares_it_with_the_commands_it_runs(self):
        daemon = self.start()
        speed = shlex.join([str(BIN / "motorctl"), "--port", str(daemon.port), "speed"])
        script = f"{speed} 11 && ! env -u MOTORD_RESERVATION {speed} 22"
        self.assert_exit(daemon.ctl("reserve", "--", "sh", "-c", script), 0)
        self.assertEqual(daemon.call("status")["setpoint_rpm"], 11)
