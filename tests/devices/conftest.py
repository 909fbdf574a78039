"""Puts the helpers and the example runners on the path. The scripts here import it too."""

import os
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [
    str(TESTS / name) for name in ("e2e", "frameworks", "../api/python", "../examples/runners")
]

from harness import OPSERVE  # noqa: E402

os.environ["OPSERVE_PROGRAM"] = OPSERVE
