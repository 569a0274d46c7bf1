"""Gives random commands, all of which a healthy bench must take without a fault."""

import json
import time
from collections import deque

from actor import Actor
from bench import RpcError
from core_watch import ENOUGH_FOR_A_FAULT_S

FAULTED, BUSY = -32001, -32002
CONTROLLERS = ("pid", "rtnn", "rtnn-bp", "state-feedback", "neuro")
# The loads together stay under the motor's continuous torque.
SETTING_RANGES = {
    "bridge.max_current_a": (3, 12),
    "bridge.max_duty": (0.6, 1),
    "pid.ki_per_s": (15, 45),
    "pid.kp": (1, 3),
    "reference.bandwidth_rad_s": (10, 80),
    "reference.max_accel_rpm_s": (50, 600),
    "sim.drag_nm": (0, 0.5),
    "sim.inertia_scale": (1, 3),
    "sim.load_nm": (-0.45, 0.45),
    "sim.resistance_scale": (1, 1.3),
    "sim.supply_v": (11, 13),
    "state_feedback.settling_s": (0.1, 0.5),
}
SWITCHES = ("bridge.brake_on_stop", "control.learning", "rtnn.angle_neurons", "rtnn.speed_neurons")


class Commander(Actor):
    def __init__(self, soak, disk, core_watch):
        super().__init__(soak)
        self.disk, self.core_watch = disk, core_watch
        self.connection = soak.connect()
        self.recent = deque(maxlen=25)
        self.status = self.connection.call("status")
        self.last_sound = time.monotonic()
        self.requests = self.true_faults = 0

    def step(self):
        weights = {
            self.set_speed: 20,
            self.stream_speeds: 3,
            self.set_duty: 6,
            self.set_position: 8,
            self.run_profile: 8,
            self.change_timeout: 5,
            self.switch_controller: 12,
            self.change_settings: 12,
            self.change_tuning: 3,
            self.save_settings: 2,
            self.stop: 8,
            self.autotune: 1,
        }
        self.do_one_of(weights)
        self.pause(0, self.random.choice([0.01, 0.5, 2]))
        self.check_for_fault()

    def check_for_fault(self):
        asked = time.monotonic()
        self.status = self.connection.call("status")
        if self.status["fault"]:
            self.judge(self.status["fault"]["code"])
            self.connection.call("fault.clear")
        self.last_sound = asked

    def judge(self, fault):
        time.sleep(0.3)  # For the next reading.
        kept_s = self.core_watch.worst_since(self.last_sound)
        what = f"the fault {fault}, with the loop kept from its core for {kept_s:.2f} s"
        if fault in ("overrun", "frozen", "guardian_lost") and kept_s >= ENOUGH_FOR_A_FAULT_S:
            self.true_faults += 1
            print(f"soak: rightly, {what}", flush=True)
        else:
            settings = self.connection.call("config.get", keys=[*SETTING_RANGES, *SWITCHES])
            context = [json.dumps(self.status), json.dumps(settings), *self.recent]
            self.soak.fail("\n".join([what, *context]))

    def call(self, method, **params):
        """Gives None if an autotune, a visitor's reservation or a fault stood in the way."""
        self.recent.append(f"{time.monotonic():.3f} {method} {json.dumps(params):.400}")
        self.requests += 1
        try:
            return self.connection.call(method, **params)
        except RpcError as error:
            if error.code not in (FAULTED, BUSY):
                raise
            return None

    def store(self, method, **params):
        with self.disk.excusing_failure():
            self.call(method, **params)

    def any_rpm(self):
        return self.random.choice([0, 2, 70, 70, 70]) * self.random.uniform(-1, 1)

    def any_timeout(self):
        return self.random.choice([{}, {}, {"timeout_s": self.random.uniform(0.01, 3)}])

    def any_segment(self):
        shape = self.random.choice(["hold", "ramp", "sine", "square", "chirp", "prbs"])
        segment = {"type": shape, "duration_s": self.random.uniform(0.2, 2)}
        if shape in ("hold", "ramp"):
            return {**segment, "rpm": self.any_rpm()}
        if shape == "chirp":
            segment["end_frequency_hz"] = self.random.uniform(0.2, 5)
        return {
            **segment,
            "rpm": self.random.uniform(-50, 50),
            "amplitude_rpm": self.random.uniform(1, 12),
            "frequency_hz": self.random.uniform(0.2, 3),
        }

    def set_speed(self):
        self.call("speed.set", rpm=self.any_rpm(), **self.any_timeout())

    def stream_speeds(self):
        rpm = self.random.uniform(-50, 50)
        for _ in range(300):
            self.call("speed.set", rpm=rpm + self.random.uniform(-1, 1), timeout_s=0.5)

    def set_duty(self):
        self.call("duty.set", duty=self.random.uniform(-0.9, 0.9), **self.any_timeout())

    def set_position(self):
        rev = self.status["position_rev"] + self.random.uniform(-0.6, 0.6)
        self.call("position.set", rev=rev, max_rpm=self.random.uniform(5, 60), **self.any_timeout())

    def run_profile(self):
        segments = [self.any_segment() for _ in range(self.random.choice([1, 2, 5, 5, 1000]))]
        self.call("profile.run", segments=segments, **self.any_timeout())
        self.pause(0, 3)

    def change_timeout(self):
        self.call("timeout.set", timeout_s=self.random.uniform(0.01, 3))
        self.call("timeout.renew")

    def switch_controller(self):
        self.call("controller.set", name=self.random.choice(CONTROLLERS))

    def change_settings(self):
        keys = self.random.sample(sorted(SETTING_RANGES), 3)
        values = {key: self.random.uniform(*SETTING_RANGES[key]) for key in keys}
        values[self.random.choice(SWITCHES)] = self.random.random() < 0.6
        self.call("config.set", values=values)

    def change_tuning(self):
        tuning = self.call("tuning.get")
        self.store("tuning.reset", all=self.random.random() < 0.3)
        if tuning and self.random.random() < 0.7:
            self.store("tuning.set", tuning=tuning)

    def save_settings(self):
        self.store("config.save")

    def stop(self):
        self.call("stop")
        self.pause(0, 3)

    def autotune(self):
        """Most run to their end; the others are left to whatever comes next."""
        self.call("config.set", values={"sim.load_nm": 0})
        self.stop()
        self.call("autotune.run", direction=self.random.choice(["both", "forward", "reverse"]))
        if self.random.random() < 0.7:
            self.check_for_fault()
            while self.going() and self.status["state"] == "tuning":
                self.pause(0.5, 0.5)
                self.check_for_fault()
                if self.status["state"] != "tuning":
                    self.done[f"autotune {self.status['autotune']['state']}"] += 1
