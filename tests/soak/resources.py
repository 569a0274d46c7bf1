"""What the daemon holds, counted whenever the visitors have left."""

import os
import re
import time
from collections import namedtuple
from pathlib import Path
from statistics import median

MOST_PEAK_MIB = 64
MOST_GROWTH_MIB = 1
# Fewer cannot tell a leak from caches that are still filling.
FEWEST_COUNTS = 12

Count = namedtuple("Count", "resident_mib descriptors threads")


class Resources:
    def __init__(self, soak):
        self.soak = soak
        self.process = Path(f"/proc/{soak.daemon.process.pid}")
        self.counts = []

    def mebibytes(self, name):
        status = (self.process / "status").read_text()
        return int(re.search(rf"{name}:\s*(\d+) kB", status)[1]) / 1024

    def entries(self, folder):
        return len(os.listdir(self.process / folder))

    def count(self):
        # The daemon needs a moment to notice who has left, and its own work takes files and
        # memory briefly, so the least counts.
        descriptors, resident_mib = [], []
        while len(descriptors) < 30 or (
            len(descriptors) < 150 and self.counts and min(descriptors) > self.counts[0].descriptors
        ):
            time.sleep(0.1)
            descriptors.append(self.entries("fd"))
            resident_mib.append(self.mebibytes("VmRSS"))
        count = Count(min(resident_mib), min(descriptors), self.entries("task"))
        self.counts.append(count)
        print("soak: {:.1f} MiB, {} descriptors, {} threads".format(*count), flush=True)

    def judge(self):
        """Returns a line for the report."""
        first, peak_mib = self.counts[0], self.mebibytes("VmHWM")
        if peak_mib > MOST_PEAK_MIB:
            self.soak.fail(f"resident memory reached {peak_mib:.1f} MiB")
        if any(c.descriptors > first.descriptors or c.threads > first.threads for c in self.counts):
            self.soak.fail("descriptors or threads grew")
        line = f"{first.descriptors} descriptors, {first.threads} threads, peak {peak_mib:.1f} MiB"
        if len(self.counts) < FEWEST_COUNTS:
            return f"{line}; too short to judge the growth of memory"
        resident = [count.resident_mib for count in self.counts]
        third = len(resident) // 3
        middle_mib, last_mib = median(resident[third:-third]), median(resident[-third:])
        if last_mib - middle_mib > MOST_GROWTH_MIB:
            self.soak.fail(f"resident memory grew from {middle_mib:.1f} to {last_mib:.1f} MiB")
        return f"{line}; {middle_mib:.1f} MiB in the middle third and {last_mib:.1f} in the last"
