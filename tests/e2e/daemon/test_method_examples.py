"""Replays the examples of rpc.discover, each against a daemon of its own."""

from bench import BenchTest, Daemon

# These vary with the machine or the moment, as does all within them, so only their types count.
MEASURED = {
    *("speed_rpm", "measured_rpm", "reference_rpm", "position_rev", "current_a", "heat"),
    *("status.duty", "duty_limited", "timing", "encoder", "bytes", "samples", "missed"),
    *("started_unix_s", "time_unix_s", "runs.duration_s", "log.update.duration_s", "start_s"),
    *("rms_error_rpm", "peak_speed_rpm", "peak_duty", "worst_late_us", "who", "version"),
    *("rows", "next_tick", "to_tick", "events.id", "log.events.next", "reserved_by", "key"),
    "status.uptime_s",
}


def run_for_a_while(daemon):
    daemon.call("speed.set", rpm=40, timeout_s=60)
    daemon.wait_for(lambda status: status["log"]["samples"] > 300)


def finish_a_run(daemon):
    run_for_a_while(daemon)
    daemon.call("stop")
    daemon.wait_for(lambda status: not status["log"]["live"])


def switch_controller(daemon):
    run_for_a_while(daemon)
    daemon.call("controller.set", name="rtnn")


# What has happened before an example; by default, nothing.
BEFORE = {
    "status": run_for_a_while,
    "timeout.renew": run_for_a_while,
    "timeout.set": run_for_a_while,
    "stop": run_for_a_while,
    "motor.release": lambda daemon: daemon.call("motor.reserve"),
    "config.save": lambda daemon: daemon.call("config.set", values={"pid.kp": 1.5}),
    "log.runs": run_for_a_while,
    "log.events": switch_controller,
    "log.read": run_for_a_while,
    "log.update": run_for_a_while,
    "log.delete": finish_a_run,
}


def json_type(value):
    return float if type(value) is int else type(value)


def differences(shown, real, path, measured=False):
    """Yields each way in which the real value departs from the example's."""
    measured = measured or path[-1] in MEASURED or ".".join(path[-2:]) in MEASURED
    where = "/".join(path)
    if shown == "..." and isinstance(real, (dict, list)):
        return
    if json_type(shown) is not json_type(real):
        yield f"{where} is {real!r}, not of the type of {shown!r}"
    elif isinstance(shown, dict):
        for key in sorted(shown.keys() ^ real.keys()):
            yield f"{where}/{key} is only in the {'example' if key in shown else 'reply'}"
        for key in shown.keys() & real.keys():
            yield from differences(shown[key], real[key], [*path, key], measured)
    elif isinstance(shown, list) and len(shown) == len(real):
        for pair in zip(shown, real):
            yield from differences(*pair, path, measured)
    elif shown != real and (isinstance(shown, list) or not measured):
        yield f"{where} is {real!r}, not {shown!r}"


class MethodExamplesTest(BenchTest):
    def test_every_method_has_an_example_that_is_true(self):
        for method in self.start().call("rpc.discover")["methods"]:
            with self.subTest(method["name"]):
                self.assertEqual(len(method["examples"]), 1, "see daemon/methods/method_examples.h")
                self.replay(method["name"], method["examples"][0])

    def replay(self, name, example):
        daemon = Daemon(self.folder / name)
        try:
            BEFORE.get(name, lambda daemon: None)(daemon)
            real = daemon.call(name, **{each["name"]: each["value"] for each in example["params"]})
        finally:
            daemon.end()
        self.assertEqual(list(differences(example["result"]["value"], real, [name])), [])

    def test_the_comparison_sees_keys_types_lengths_and_values(self):
        shown = {"state": "idle", "heat": 0, "rows": [1], "rest": "..."}
        self.assertEqual(list(differences(shown, {**shown, "heat": 0.5, "rest": [1]}, ["m"])), [])
        for change in ({"state": "fault"}, {"heat": False}, {"rows": []}, {"new": 1}, {"rest": 1}):
            self.assertEqual(len(list(differences(shown, {**shown, **change}, ["m"]))), 1, change)
