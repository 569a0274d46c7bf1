"""A clean build, as `./dev build` does it."""

import shutil

from bench import ROOT
from figures import Timing, median_s, run


def rows(scratch):
    leave_out = shutil.ignore_patterns(".git", "build", "build-*", "dist", "node_modules")
    checkout = shutil.copytree(ROOT, scratch / "checkout", ignore=leave_out)
    yield Timing("`./dev build` from nothing", median_s(lambda: run(checkout / "dev", "build"), 1))
