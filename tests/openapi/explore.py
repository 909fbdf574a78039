"""Fails on any 5xx, and on any status, media type, header or body that the document lacks."""

import subprocess
import sys
import tempfile
from pathlib import Path

import requests
import schemathesis

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import ROOT, Server  # noqa: E402

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
FLAGS = [
    "--models",
    ROOT / "examples/models",
    "--allow-model-control",
    "--max-cases",
    20,
    "--no-log",
]


def check_model_replies(url):
    """Random requests do not hit on a model's name and inputs."""
    schema = schemathesis.openapi.from_url(f"{url}/openapi.json")

    def check(method, path, **request):
        reply = requests.request(method, url + path.format(name="tiny"), timeout=120, **request)
        assert reply.status_code == 200, (path, reply.text)
        schema[path][method].validate_response(reply)

    files = {"image": (ROOT / "examples/image.npy").read_bytes(), "model": (None, "tiny")}
    device = {"tensors": (ROOT / "examples/device.npz").read_bytes(), "model": (None, "tiny")}
    for verb in "run", "shapes", "diff", "inspect":
        check("POST", f"/api/v1/{verb}", files=files)
    for verb in "compare", "trace", "extract":
        check("POST", f"/api/v1/{verb}", files=files | device)
    for path in "/api/v1/models", "/api/v1/models/{name}", "/v2/models/{name}/config":
        check("GET", path)
    check("POST", "/v2/repository/models/{name}/load")


with Server(*FLAGS) as server, tempfile.TemporaryDirectory() as scratch:
    check_model_replies(server.url)
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += ["--checks", ",".join(CHECKS), "--seed", "1", "--phases", "examples,fuzzing"]
    command += ["--max-examples", "25", "--suppress-health-check", "all", "--warnings", "off"]
    command += ["--generation-database", "none", "--request-timeout", "120", *sys.argv[1:]]
    status = subprocess.run(command, cwd=scratch).returncode
sys.exit(status)
