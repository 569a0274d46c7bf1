"""What a busy classroom does to a daemon."""

import contextlib
import json
import multiprocessing
import os
import selectors
import signal
import socket
import subprocess

from bench import BIN, Daemon
from figures import run

SUBSCRIBERS = 32


@contextlib.contextmanager
def turning(state, *settings):
    """A daemon that holds 40 rpm under rtnn."""
    options = [word for setting in settings for word in ("--set", setting)]
    daemon = Daemon(state, "--set", "control.controller=rtnn", *options)
    try:
        daemon.call("speed.set", rpm=40)
        daemon.wait_for_speed(40)
        yield daemon
    finally:
        daemon.end()


def with_an_hour_stored(state):
    run(BIN / "store_bench", state, 1)
    return state


@contextlib.contextmanager
def beside(action, *arguments):
    """Repeats the action in another process, which must not fail."""

    def repeat():
        os.setsid()
        while True:
            action(*arguments)

    process = multiprocessing.get_context("fork").Process(target=repeat)
    process.start()
    try:
        yield
        assert process.is_alive(), f"{action.__name__} failed"
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.join()


def subscribe(port):
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "telemetry.subscribe"}).encode()
    links = selectors.DefaultSelector()
    for _ in range(SUBSCRIBERS):
        link = socket.create_connection(("127.0.0.1", port))
        link.sendall(request + b"\n")
        links.register(link, selectors.EVENT_READ)
    while True:
        for key, _ in links.select():
            assert key.fileobj.recv(1 << 20), "a subscriber was closed"


def download(port):
    run(BIN / "motorctl", "--port", port, "log", "--run", 1, stdout=subprocess.DEVNULL)


def stress(folder):
    workers = ["--cpu", 0, "--io", 1, "--vm", 1, "--vm-bytes", "128M"]
    run("stress-ng", *workers, "--temp-path", folder, "--timeout", 600)


@contextlib.contextmanager
def classroom(daemon, scratch):
    """stress-ng, subscribers to every column of every tick, and downloads of run 1."""
    with beside(stress, scratch), beside(subscribe, daemon.port), beside(download, daemon.port):
        yield
