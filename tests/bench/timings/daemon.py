"""Starting the daemon, commanding it, and stopping the motor through a flood."""

import json
import os
import ssl
import statistics
import sys
import time

from bench import BIN, ROOT, Connection, Daemon
from figures import Timing, median_s, run
from flood import every_limit_hit

COMMANDS = ["status", "speed 40", "controller rtnn", "config", "config set pid.kp=2", "tuning"]


def start_s(state):
    started = time.perf_counter()
    daemon = Daemon(state)
    daemon.call("status")
    took_s = time.perf_counter() - started
    daemon.end()
    return took_s


class Guarded(Daemon):
    def __init__(self, state):
        super().__init__(state, "--set", "api.listen=::")
        self.state = state
        self.token = (state / "control.token").read_text().strip()
        self.call("auth", token=self.token)

    def connect(self, access="control", tls=None):
        connection = Connection(self.port)
        if tls:
            connection.lines.close()
            connection = Connection(self.port, tls.wrap_socket(connection.socket))
        if access:
            connection.call("auth", token=self.token)
        return connection

    def command_s(self, *words):
        return median_s(lambda: run(BIN / "motorctl", "--state-dir", self.state, *words), 11)


def command_rows(daemon):
    times_s = {words: daemon.command_s(*words.split()) for words in [*COMMANDS, "stop", "pair"]}
    slowest = max(times_s, key=times_s.get)
    yield Timing("`motorctl stop`", times_s["stop"])
    yield Timing(f"The slowest of eight short commands, `motorctl {slowest}`", times_s[slowest])

    def start_profile(count):
        segments = [{"type": "ramp", "rpm": i % 40, "duration_s": 1} for i in range(count)]
        return median_s(lambda: daemon.call("profile.run", segments=segments), 11)

    yield Timing("`profile.run`", start_profile(100), start_profile(1000), "100 segments")


def client_rows(daemon):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname = False
    tls.load_verify_locations(daemon.state / "tls.crt")
    yield Timing("Connecting over TLS", median_s(lambda: daemon.connect(tls=tls).close(), 21))
    secure = daemon.connect(tls=tls)
    yield Timing("`status` over TLS", median_s(lambda: secure.call("status"), 1001))
    secure.close()

    def stop_after_a_notification():
        daemon.connection.socket.sendall(b'{"jsonrpc":"2.0","method":"status"}\n')
        daemon.call("stop")

    what = "`stop` just after a notification, from a socket without TCP_NODELAY"
    yield Timing(what, median_s(stop_after_a_notification, 21))

    sys.path.insert(0, str(ROOT / "api/python"))
    import motord

    pair = ["--state-dir", daemon.state, "pair", "--address", "127.0.0.1"]
    address = run(BIN / "motorctl", *pair).strip()
    script = f"import motord\nwith motord.connect({json.dumps(address)}) as motor: motor.status()"
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "api/python")}
    yield Timing(
        "A Python script that connects and asks for the status",
        median_s(lambda: run(sys.executable, "-c", script, env=environment)),
    )
    with motord.connect(address) as motor:
        yield Timing("Python's `set_speed`", median_s(lambda: motor.set_speed(40), 1001))


def flooded_stops_s(daemon):
    opened = []

    def connect(access):
        opened.append(daemon.connect(access))
        return opened[-1]

    with every_limit_hit(connect):
        for _ in range(100):
            daemon.call("speed.set", rpm=40)
            time.sleep(0.02)
            yield median_s(lambda: daemon.call("stop"), 1)
    for connection in opened:
        connection.close()


def rows(scratch):
    yield Timing("The daemon's first start", start_s(scratch / "plain"))
    daemon = Guarded(scratch / "guarded")
    try:
        yield from command_rows(daemon)
        yield from client_rows(daemon)
        stops_s = list(flooded_stops_s(daemon))
        yield Timing("`stop` while 63 clients hit every limit: median", statistics.median(stops_s))
        yield Timing("The worst of those 100", max(stops_s))
    finally:
        daemon.end()
