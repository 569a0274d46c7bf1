"""The daemon under soak, and the threads that act on it."""

import random
import threading
import traceback
from collections import Counter
from contextlib import closing

from bench import Connection, Daemon


class Soak:
    def __init__(self, state, journal, seed):
        self.state, self.seed = state, seed
        self.over = threading.Event()
        self.failures = []
        # Any address but loopback makes it ask for tokens and offer TLS, as on real hardware.
        # The soak's network namespace has loopback alone.
        self.daemon = Daemon(
            state,
            *("--set", "api.listen=::", "--set", "log.max_mib=8"),
            prefix=["sh", "-c", 'exec "$@" 2>"$0"', journal],
        )
        self.daemon.connection.close()
        self.tokens = {
            access: (state / f"{access}.token").read_text().strip()
            for access in ("control", "watch")
        }

    def connect(self, access="control"):
        connection = Connection(self.daemon.port)
        connection.call("auth", token=self.tokens[access])
        return connection

    def call(self, method, **params):
        with closing(self.connect()) as connection:
            return connection.call(method, **params)

    def fail(self, why):
        self.failures.append(why)
        print(f"soak: FAILED: {why}", flush=True)


class Actor(threading.Thread):
    """Repeats `step` until the soak is over. An exception fails the soak and ends it."""

    def __init__(self, soak):
        super().__init__(name=type(self).__name__, daemon=True)
        self.soak = soak
        self.random = random.Random(f"{soak.seed} {self.name}")
        self.done = Counter()

    def step(self):
        raise NotImplementedError

    def going(self):
        return not self.soak.over.is_set()

    def pause(self, least_s, most_s):
        self.soak.over.wait(self.random.uniform(least_s, most_s))

    def do_one_of(self, weights):
        (action,) = self.random.choices(list(weights), list(weights.values()))
        action()
        self.done[action.__name__] += 1

    def run(self):
        try:
            while self.going():
                self.step()
        except Exception:
            self.soak.fail(f"{self.name}: {traceback.format_exc()}")
            self.soak.over.set()
