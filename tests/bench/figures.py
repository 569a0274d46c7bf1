"""What the benchmarks' modules share. Each has `rows(scratch)`, which yields its results."""

import operator
import statistics
import subprocess
import time
from dataclasses import dataclass

HOLDS = {"≤": operator.le, "≥": operator.ge}


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


@dataclass
class Row:
    """A figure of ours. With a peer's, the target bounds their ratio; else the figure itself."""

    what: str
    ours: float
    unit: str
    target: tuple[str, float] | None = None  # Such as ("≤", 0.5).
    peer: str = ""
    theirs: float | None = None
    speedup: bool = False  # The ratio is theirs over ours.

    HEADINGS = ["What", "motord", "Beside", "Ratio", "Target", "Met"]

    def ratio(self):
        over, under = (self.theirs, self.ours) if self.speedup else (self.ours, self.theirs)
        return over / under if under else (float("inf") if over else 1)

    def cells(self):
        alone = self.theirs is None
        cells = [self.what, f"{number(self.ours)} {self.unit}"]
        if alone:
            cells += ["", ""]
        else:
            cells.append(f"{self.peer}: {number(self.theirs)} {self.unit}")
            cells.append(f"{number(self.ratio())}×" + (" as fast" if self.speedup else ""))
        if self.target is None:
            return [*cells, "", ""]
        sign, bound = self.target
        met = HOLDS[sign](self.ours if alone else self.ratio(), bound)
        return [*cells, f"{sign} {number(bound)}{'' if alone else '×'}", "yes" if met else "**no**"]


@dataclass
class Timing:
    """How long something that users call takes, at a usual size and at ten times that."""

    what: str
    usual_s: float
    tenfold_s: float | None = None
    size: str = ""  # The usual one.

    HEADINGS = ["What", "Usual size", "Time", "At ten times the size"]

    def cells(self):
        def text(seconds):
            return f"{number(seconds * 1e3)} ms" if seconds < 1 else f"{number(seconds)} s"

        tenfold = "" if self.tenfold_s is None else text(self.tenfold_s)
        return [self.what, self.size, text(self.usual_s), tenfold]


def median_s(action, repeats=3):
    def once():
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def run(*command, **options):
    """Runs a program that must succeed, and gives what it printed."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    result = subprocess.run([*map(str, command)], **options)
    if result.returncode != 0:
        raise RuntimeError(f"{command[0]} failed with {result.returncode}: {result.stderr}")
    return result.stdout
