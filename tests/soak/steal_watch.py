"""The time that a virtual machine's host kept its cores, by the kernel's own count."""

import os
import time
from collections import deque
from pathlib import Path

from actor import Actor

# An overrun takes a quarter of two periods of 0.2 s, and the kernel counts in hundredths.
WINDOW_S = 0.5
ENOUGH_FOR_A_FAULT_S = 0.09


class StealWatch(Actor):
    def __init__(self, soak):
        super().__init__(soak)
        self.readings = deque(maxlen=600)

    def step(self):
        stolen_s = int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")
        self.readings.append((time.monotonic(), stolen_s))
        self.pause(0.1, 0.1)

    def worst_since(self, start):
        """The most that was stolen in any one window."""
        readings = [reading for reading in list(self.readings) if reading[0] > start - WINDOW_S]
        worst_s = 0
        for began, before_s in readings:
            ends = (stolen_s for when, stolen_s in readings if when >= began + WINDOW_S)
            worst_s = max(worst_s, next(ends, readings[-1][1]) - before_s)
        return worst_s
