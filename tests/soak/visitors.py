"""Clients that come, behave well or badly, and go. Between their waves, resources are counted."""

import json
import socket
import struct
import subprocess
import time
from contextlib import closing

from actor import Actor
from bench import BIN, Connection, RpcError
from commander import BUSY, FAULTED
from web_socket import WebSocket, fetch, open_link, request_bytes

WAVE_S = 50
MOST_LINGERING = 24


class Visitors(Actor):
    def __init__(self, soak, resources):
        super().__init__(soak)
        self.resources = resources
        self.port, self.web_port = soak.daemon.port, soak.daemon.web_port
        self.lingering = []

    def step(self):
        weights = {
            self.watch_and_stall: 8,
            self.ask_and_never_read: 3,
            self.vanish_in_mid_request: 6,
            self.vanish_before_the_reply: 6,
            self.command_and_vanish: 2,
            self.stall_before_authenticating: 6,
            self.send_nonsense: 3,
            self.load_the_dashboard: 3,
            self.download_a_log: 3,
        }
        until = time.monotonic() + WAVE_S
        while self.going() and time.monotonic() < until:
            self.do_one_of(weights)
            if len(self.lingering) > MOST_LINGERING:
                self.vanish(self.lingering.pop(self.random.randrange(len(self.lingering))))
            self.pause(0, 1)
        while self.lingering:
            self.vanish(self.lingering.pop())
        self.resources.count()

    def any_client(self, access="watch"):
        tls = self.random.random() < 0.5
        if self.random.random() < 0.5:
            client = Connection(self.port, open_link(self.port, tls=tls))
        else:
            client = WebSocket(open_link(self.web_port, tls=tls))
        client.call("auth", token=self.soak.tokens[access])
        return client

    @staticmethod
    def send(client, method, **params):
        request = request_bytes(method, **params)
        if isinstance(client, WebSocket):
            client.send(request)
        else:
            client.socket.sendall(request.replace(b"\n", b"") + b"\n")

    def vanish(self, client):
        """With a reset or a bare close, and never a goodbye in TLS or WebSocket."""
        if self.random.random() < 0.5:
            client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        client.close()

    def watch_and_stall(self):
        client = self.any_client()
        self.send(client, "telemetry.subscribe", rate_hz=self.random.choice([10, 100, 1000]))
        self.lingering.append(client)

    def ask_and_never_read(self):
        client = self.any_client()
        for _ in range(10):
            self.send(client, "log.read", encoding=self.random.choice(["csv", "json", "chunks"]))
        self.lingering.append(client)

    def vanish_in_mid_request(self):
        client = self.any_client("control")
        start = b'{"jsonrpc":"2.0","id":1,"method":"' + b"x" * self.random.choice([1, 30_000])
        if isinstance(client, WebSocket):
            client.send(start, last=False)
        else:
            client.socket.sendall(start)
        self.random.choice([self.vanish, self.lingering.append])(client)

    def vanish_before_the_reply(self):
        client = self.any_client()
        methods = ["status", "log.read", "log.runs", "log.events", "tuning.get", "rpc.discover"]
        self.send(client, self.random.choice(methods))
        self.vanish(client)

    def command_and_vanish(self):
        client = self.any_client("control")
        try:
            client.call("motor.reserve", name="visitor")
            client.call("speed.set", rpm=self.random.uniform(-60, 60), timeout_s=0.5)
        except RpcError as error:
            if error.code not in (FAULTED, BUSY):
                raise
        self.vanish(client)

    def stall_before_authenticating(self):
        client = Connection(self.random.choice([self.port, self.web_port]))
        half_a_tls_hello = b"\x16\x03\x01\x02\x00\x01\x00"
        wrong_token = {"jsonrpc": "2.0", "id": 1, "method": "auth", "params": {"token": "wrong"}}
        openings = [b"", half_a_tls_hello, b"GET / HT", json.dumps(wrong_token).encode() + b"\n"]
        client.socket.sendall(self.random.choice(openings))
        self.lingering.append(client)

    def send_nonsense(self):
        client = self.any_client()
        client.socket.sendall(self.random.randbytes(self.random.randrange(1, 4000)))
        self.vanish(client)

    def load_the_dashboard(self):
        for path in ("/", "/main.js", "/icon.svg"):
            response = fetch(open_link(self.web_port, tls=self.random.random() < 0.5), path)
            assert response.status == 200, f"{path} gave status {response.status}"
        with closing(self.any_client()) as client:
            client.call("status", histogram=True)

    def download_a_log(self):
        runs = self.soak.call("log.runs", limit=3)["runs"]
        if not runs:
            return
        run = self.random.choice(runs)["id"]
        form = self.random.choice([[], ["--json"], ["--columns", "t_s,duty"]])
        command = [BIN / "motorctl", "--port", self.port, "--state-dir", self.soak.state, "log"]
        result = subprocess.run(
            [*map(str, command), "--run", str(run), *form],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            timeout=120,
        )
        assert result.returncode == 0, f"motorctl log {form} of run {run}: {result.stderr}"
