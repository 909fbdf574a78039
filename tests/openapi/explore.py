"""Fails on any 5xx, and on any status, media type, header or body that the document lacks."""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import ROOT, Server  # noqa: E402

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
FLAGS = ["--models", ROOT / "examples/models", "--max-cases", 20, "--no-log"]

with Server(*FLAGS) as server, tempfile.TemporaryDirectory() as scratch:
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += ["--checks", ",".join(CHECKS), "--seed", "1", "--phases", "examples,fuzzing"]
    command += ["--max-examples", "15", "--suppress-health-check", "all", "--warnings", "off"]
    command += ["--generation-database", "none", "--request-timeout", "120", *sys.argv[1:]]
    status = subprocess.run(command, cwd=scratch).returncode
sys.exit(status)
