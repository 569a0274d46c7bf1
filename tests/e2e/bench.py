"""A real motord and motorctl for end-to-end tests. MOTORD_BIN names their folder."""

import csv
import io
import json
import os
import re
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BIN = Path(os.environ.get("MOTORD_BIN", Path(__file__).parents[2] / "build/bin"))
ROOT = Path(__file__).parents[2]


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


class Connection:
    def __init__(self, port, link=None):
        self.socket = link or socket.create_connection(("127.0.0.1", port), timeout=30)
        self.lines = self.socket.makefile("rb")

    def call(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.socket.sendall(json.dumps(request).encode() + b"\n")
        response = json.loads(self.lines.readline())
        if "error" in response:
            raise RpcError(response["error"])
        return response["result"]

    def close(self):
        self.lines.close()
        self.socket.close()


class Daemon:
    def __init__(self, state_dir, *arguments, prefix=(), port=0):
        command = [*prefix, BIN / "motord", "--sim", "--port", str(port), "--state-dir", state_dir]
        self.process = subprocess.Popen(
            [*command, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.banner = self.process.stdout.readline()
        self.port = int(re.search(r"listening on \S+:(\d+)", self.banner)[1])
        self.web_port = self.port + 1  # Port 0 picks a free pair.
        self.connection = Connection(self.port)
        self.call = self.connection.call

    def dashboard_notice(self):
        """The banner's last line; it can be read once."""
        return next(line for line in self.process.stdout if line.startswith("motord: the"))

    def ctl(self, *arguments):
        return motorctl("--port", self.port, *arguments)

    def wait_for(self, condition, most_s=30):
        """Polls the status until the condition holds of it."""
        until = time.monotonic() + most_s
        while not condition(status := self.call("status")):
            if time.monotonic() > until:
                raise AssertionError(f"still not so: {status}")
            time.sleep(0.01)
        return status

    def wait_for_speed(self, rpm):
        return self.wait_for(lambda status: abs(status["speed_rpm"] - rpm) < 0.2)

    def event_codes(self):
        return [event["code"] for event in reversed(self.call("log.events")["events"])]

    def end(self):
        self.connection.close()
        self.process.terminate()
        self.process.wait(30)
        self.process.stdout.close()
        return self.process.returncode


def motorctl(*arguments, prefix=()):
    command = [*prefix, BIN / "motorctl", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def rows_of(text):
    return [{k: float(v) for k, v in row.items()} for row in csv.DictReader(io.StringIO(text))]


class BenchTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, *arguments, **options):
        daemon = Daemon(self.folder / "state", *arguments, **options)
        self.addCleanup(daemon.end)
        return daemon

    def write(self, name, content):
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def assert_refused(self, code, words, call, *method, **params):
        with self.assertRaises(RpcError) as caught:
            call(*method, **params)
        self.assertEqual(caught.exception.code, code)
        self.assertIn(words, str(caught.exception))

    def assert_exit(self, result, status, words=""):
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(words, result.stderr if status else result.stdout)
