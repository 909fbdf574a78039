import re

import pytest
from harness import ROOT, Server


@pytest.mark.parametrize("page", ["python-client.md", "inference-protocol.md"])
def test_the_python_blocks_run(page, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    assert blocks
    monkeypatch.chdir(ROOT)
    with Server("--models", "examples/models") as server:
        exec("\n".join(blocks).replace("localhost:8000", f"127.0.0.1:{server.port}"), {})
