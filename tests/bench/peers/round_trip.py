"""speed.set beside Redis's PING, from one client."""

import contextlib
import json
import socket
import statistics
import subprocess
import time

from figures import Row
from load import turning

TURNS = 20
CALLS_A_TURN = 2000


def request(method, **params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return json.dumps(message).encode() + b"\n"


def connect(port):
    link = socket.create_connection(("127.0.0.1", port))
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return link


@contextlib.contextmanager
def redis(scratch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stdout if "Ready to accept" in line)
            yield port
        finally:
            server.terminate()


def round_trips_us(link, messages, expected):
    for call in range(CALLS_A_TURN):
        message = messages[call % len(messages)]
        start_ns = time.perf_counter_ns()
        link.sendall(message)
        reply = link.recv(4096)
        yield (time.perf_counter_ns() - start_ns) / 1000
        assert expected in reply and reply.endswith(b"\n"), reply


def ticks_until_acted_on(daemon):
    """Counts from a status that is sent in the same packet as the command."""
    for trial in range(200):
        rpm = 30 + trial / 16
        time.sleep(0.00237)
        daemon.connection.socket.sendall(request("status") + request("speed.set", rpm=rpm))
        logged = json.loads(daemon.connection.lines.readline())["result"]["log"]["samples"]
        daemon.connection.lines.readline()
        yield rpm, logged


def rows(scratch):
    ours, theirs = [], []
    with turning(scratch / "state") as daemon, redis(scratch) as redis_port:
        sent = list(ticks_until_acted_on(daemon))
        daemon.call("status")
        page = daemon.call("log.read", columns=["setpoint_rpm"], limit=65536)
        setpoints = [row[0] for row in page["rows"]]
        waits = [setpoints.index(rpm) + 1 - logged for rpm, logged in sent if rpm != 40]

        speeds = [request("speed.set", rpm=40 + step / 8) for step in range(8)]
        with connect(daemon.port) as to_motord, connect(redis_port) as to_redis:
            for _ in range(TURNS):
                ours += round_trips_us(to_motord, speeds, b'"running"')
                theirs += round_trips_us(to_redis, [b"*1\r\n$4\r\nPING\r\n"], b"+PONG")
    ours_us, theirs_us = statistics.median(ours), statistics.median(theirs)
    yield Row("`speed.set` round trip", ours_us, "µs", ("≤", 1.5), "Redis PING", theirs_us)
    yield Row("It is acted on at, median", statistics.median(waits), "tick after", ("≤", 1))
