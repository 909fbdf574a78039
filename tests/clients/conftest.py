import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "tests" / "e2e"), str(ROOT / "api" / "python")]
from harness import Server  # noqa: E402


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running
