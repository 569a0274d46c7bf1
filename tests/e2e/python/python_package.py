"""The checkout's Python package, for tests to import."""

import importlib
import os
import sys

from bench import ROOT

PACKAGE = ROOT / "api/python"
SCRIPT_ENVIRONMENT = {**os.environ, "PYTHONPATH": str(PACKAGE)}

sys.path.insert(0, str(PACKAGE))
motord = importlib.import_module("motord")
