"""The motor, and the `with` block that stops it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any

from .address import Address, default_address, parse_address
from .connection import Connection, Json
from .errors import MotorStopped, RpcError
from .log import Log, download
from .telemetry import Telemetry

RENEWALS_PER_TIMEOUT = 5
POLL_S = 0.02


def connect(address: str | None = None, *, timeout_s: float = 1.0) -> Motor:
    """Connects to a pairing string or HOST[:PORT]; by default, to the daemon that motorctl uses.

    In a `with` block, the motor stops at most `timeout_s` after the script dies or is cut off.
    """
    return Motor(default_address() if address is None else parse_address(address), timeout_s)


class Motor:
    """Made by `connect`. Outside a `with` block, a speed holds after the script has ended."""

    def __init__(self, address: Address, timeout_s: float) -> None:
        if not 0.05 <= timeout_s <= 3600:
            raise ValueError("timeout_s must be from 0.05 to 3600")
        self._address = address
        self._timeout_s = timeout_s
        self._connection = Connection(address)
        self._timed_methods: set[str] = set()  # Empty outside the block.
        self._has_commanded = False
        self._closed = threading.Event()
        self._renewer = threading.Thread(target=self._renew, name="motord renewal", daemon=True)

    def __enter__(self) -> Motor:
        # A daemon that cannot time an autotune must refuse it, or it would outlive the block.
        self._timed_methods = {"autotune.run"} | {
            method["name"]
            for method in self.call("rpc.discover")["methods"]
            if any(param["name"] == "timeout_s" for param in method["params"])
        }
        self._renewer.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        try:
            if self._is_following_us():
                self.stop()
        except (ConnectionError, RpcError):
            # The timeout stops the motor, and the script's own error matters more than this one.
            if kind is None:
                raise
        finally:
            self.close()

    def close(self) -> None:
        self._closed.set()
        if self._renewer.is_alive():
            self._renewer.join()
        self._connection.close()

    def call(self, method: str, /, **params: Any) -> Json:
        """Calls any method of the API. Parameters that are None are left out."""
        if method.startswith("log."):
            # A connection's requests run in order, and a slow disk must not hold up renewals.
            with closing(Connection(self._address)) as connection:
                return connection.call(method, params)
        had_commanded = self._has_commanded
        if method in self._timed_methods:
            if method == "timeout.set" or params.get("timeout_s") is not None:
                raise ValueError("the `with` block renews its own timeout; give that to connect()")
            params["timeout_s"] = self._timeout_s
            self._has_commanded = True  # Before it is sent, since Ctrl-C may come at any moment.
        try:
            return self._connection.call(method, params)
        except RpcError:
            self._has_commanded = had_commanded
            raise

    def status(self) -> Json:
        return self.call("status")

    def set_speed(self, rpm: float, *, timeout_s: float | None = None) -> None:
        self.call("speed.set", rpm=rpm, timeout_s=timeout_s)

    def set_duty(self, duty: float, *, timeout_s: float | None = None) -> None:
        self.call("duty.set", duty=duty, timeout_s=timeout_s)

    def stop(self) -> None:
        self.call("stop")

    def clear_fault(self) -> None:
        self.call("fault.clear")

    def set_controller(self, name: str) -> None:
        self.call("controller.set", name=name)

    def settings(self) -> Json:
        return dict(self.call("config.get")["values"])

    def configure(self, values: Mapping[str, Any]) -> None:
        """Changes live settings by key: all of them, or none."""
        self.call("config.set", values=dict(values))

    def reserve(self, name: str | None = None) -> None:
        """Keeps other clients from commanding the motor until `release` or `close`."""
        self.call("motor.reserve", name=name)

    def release(self) -> None:
        self.call("motor.release")

    def wait_for_speed(self, rpm: float, *, within_rpm: float = 0.5, most_s: float = 30) -> Json:
        """Returns the first status with that speed."""
        until = time.monotonic() + most_s

        def reached(status: Json) -> bool:
            if status["state"] != "fault" and abs(status["speed_rpm"] - rpm) <= within_rpm:
                return True
            if status["state"] == "fault" or (status["state"] == "idle" and rpm != 0):
                raise _stopped(status, f"the motor went idle before it reached {rpm} rpm")
            if time.monotonic() > until:
                raise TimeoutError(f"after {most_s} s the speed is {status['speed_rpm']} rpm")
            return False

        return self._poll(reached)

    def run_profile(self, segments: Sequence[Mapping[str, Any]], *, wait: bool = True) -> Json:
        """Plays the segments. The reply's `run`, `start_s` and `duration_s` place it in the log."""
        started = self.call("profile.run", segments=[dict(segment) for segment in segments])
        if wait:
            status = self._poll(lambda now: _state_of(now["profile"], started) != "playing")
            if _state_of(status["profile"], started) != "finished":
                raise _stopped(status, "the profile was interrupted")
        return started

    def autotune(self, direction: str | None = None) -> Json:
        """Moves the motor, waits, and returns what was found."""
        started = self.call("autotune.run", direction=direction)
        ends = (None, "done", "failed")
        status = self._poll(lambda now: _state_of(now["autotune"], started) in ends)
        if _state_of(status["autotune"], started) != "done":
            raise _stopped(status, f"the autotune failed: {status['autotune'].get('reason')}")
        return dict(status["autotune"]["result"])

    def runs(self) -> list[Json]:
        """Every stored run, newest first."""
        with closing(Connection(self._address)) as connection:
            page = connection.call("log.runs")
            runs: list[Json] = page["runs"]
            while page["next"] is not None:
                page = connection.call("log.runs", {"before": page["next"]})
                runs += page["runs"]
            return runs

    def log(
        self,
        run: int | None = None,
        *,
        columns: Sequence[str] | None = None,
        from_s: float | None = None,
        to_s: float | None = None,
        retry_s: float = 60,
    ) -> Log:
        """Downloads every sample of a run, by default the latest, as far as it has got.

        If the link drops, it tries for up to `retry_s` to reconnect and carry on.
        """
        request = {"run": run, "columns": columns, "from_s": from_s, "to_s": to_s}
        return download(self._address, request, retry_s)

    def telemetry(
        self, columns: Sequence[str] | None = None, *, rate_hz: float | None = None
    ) -> Telemetry:
        return Telemetry(Connection(self._address), {"columns": columns, "rate_hz": rate_hz})

    def _renew(self) -> None:
        with suppress(ConnectionError):  # The script's next call raises it again.
            while not self._closed.wait(self._timeout_s / RENEWALS_PER_TIMEOUT):
                if self._has_commanded:
                    with suppress(RpcError):  # The next renewal may still be in time.
                        self._connection.call("timeout.renew")

    def _is_following_us(self) -> bool:
        """A script that only looked, or was taken over from, must not end another's run."""
        return self._has_commanded and bool(self.call("timeout.renew")["renewed"])

    def _poll(self, condition: Callable[[Json], bool]) -> Json:
        while not condition(status := self.status()):
            time.sleep(POLL_S)
        return status


def _state_of(latest: Json, started: Json) -> str | None:
    """The state of the profile or autotune that was started, or None if a later one has begun."""
    return str(latest["state"]) if latest["number"] == started["number"] else None


def _stopped(status: Json, otherwise: str) -> MotorStopped:
    fault = status["fault"]
    return MotorStopped(f"fault {fault['code']}: {fault['message']}" if fault else otherwise)
