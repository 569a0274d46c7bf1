"""How long this machine kept the control thread from a core, by the kernel's own counts."""

import os
import time
from collections import deque
from pathlib import Path

from actor import Actor

# An overrun takes a quarter of two periods of 0.2 s, and the kernel counts in hundredths.
WINDOW_S = 0.5
ENOUGH_FOR_A_FAULT_S = 0.09


class CoreWatch(Actor):
    def __init__(self, soak):
        super().__init__(soak)
        self.readings = deque(maxlen=600)
        tasks = Path(f"/proc/{soak.daemon.process.pid}/task").iterdir()
        self.task = next(t for t in tasks if (t / "comm").read_text() == "motord-control\n")
        self.realtime = soak.call("status")["timing"]["realtime"]

    def step(self):
        stolen_s = int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")
        # Waiting behind other programs is no excuse for a real-time thread.
        queued_ns = 0 if self.realtime else int((self.task / "schedstat").read_text().split()[1])
        self.readings.append((time.monotonic(), stolen_s + queued_ns * 1e-9))
        self.pause(0.1, 0.1)

    def worst_since(self, start):
        """The most in any one window."""
        readings = [reading for reading in list(self.readings) if reading[0] > start - WINDOW_S]
        worst_s = 0
        for began, before_s in readings:
            ends = (kept_s for when, kept_s in readings if when >= began + WINDOW_S)
            worst_s = max(worst_s, next(ends, readings[-1][1]) - before_s)
        return worst_s
