"""The memory that a server needs to run a model."""

import json
import math
import re
import tempfile
from pathlib import Path

from harness import Server
from kernels import binary_form
from measure import Row


def peak_resident(pid):
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0])


def live_bytes(described):
    """The most that tensors which are no weights hold at once, from `shapes` and the node list."""
    sizes, nodes, live, most = described["sizes"], described["nodes"], {}, 0
    last_reader = {name: node["node"] for node in nodes for name in node["inputs"]}
    for node in nodes:
        live |= {name: sizes[name] for name in node["outputs"]}
        most = max(most, sum(live.values()))
        live = {
            name: size for name, size in live.items() if last_reader.get(name, 1e9) > node["node"]
        }
    return most


def memory_row(name, model, case, *flags):
    """Peak resident memory beyond an idle server's and the live tensors, over the file's size."""
    head, tail = binary_form(case | {"model": "m", "parameters": {"binary_data_output": True}})
    headers = {"Inference-Header-Content-Length": len(head)}
    with Server() as idle:
        baseline = peak_resident(idle.process.pid)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"m{model.suffix}").symlink_to(model)
        with Server("--models", folder, *flags) as server:
            for _ in range(3):
                assert server.post("/api/v1/run", head + tail, headers).status == 200
            peak = peak_resident(server.process.pid)
            described = server.get("/api/v1/models/m").json()
            shaped = server.post("/api/v1/shapes", head + tail, headers).body
    tensors = json.loads(shaped)["tensors"]
    described["sizes"] = {
        t["name"]: math.prod(max(size, 0) for size in t["shape"])
        * int(re.sub(r"\D", "", t["datatype"]) or 8)
        // 8
        for t in tensors
    }
    ratio = (peak - baseline - live_bytes(described)) / model.stat().st_size
    return Row(
        ", ".join([name, *(f"`{flag}`" for flag in flags)]),
        "times the file",
        [ratio],
        target=2.2,
        lower_is_better=True,
    )
