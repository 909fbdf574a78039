"""The names that users' programs rely on, as the built program shows them."""

import inspect
import re

import opserve
from forms import post_form
from harness import ROOT, Server, cli

EXAMPLES = ROOT / "examples"
CODES = {"datatype": "INT8", "quantization": {"scale": 0.0625, "zero_point": 5}}
MISMATCH = {
    "id": "a",
    "op": "tflite.LEAKY_RELU",
    "attributes": {"alpha": 0.2},
    "inputs": [CODES | {"data": [-128, -40, -3, 0, 5, 17, 64, 120]}],
    "outputs": [{"quantization": {"scale": 0.04, "zero_point": -70}, "data": [0] * 8}],
}
SUITE = {"op": "onnx.LeakyRelu", "seed": 1, "count": 1, "arithmetic": "reference", "opset": 16}
SUITE |= {"datatypes": ["FP32"], "min_rank": 1, "max_rank": 2, "max_size": 4, "max_elements": 9}
SUITE |= {"attributes": {"alpha": 0.5}, "format": "json", "name": "a"}
# The keys under these are operators' and tensors' own names.
OPEN_OBJECTS = ("attributes", "values", "example")


def keys(value, prefix=""):
    if isinstance(value, list):
        return {key for item in value for key in keys(item, prefix)}
    if not isinstance(value, dict):
        return set()
    closed = {k: v for k, v in value.items() if k not in OPEN_OBJECTS or isinstance(v, list)}
    return {prefix + k for k in value}.union(*(keys(v, f"{prefix}{k}.") for k, v in closed.items()))


def replies(server):
    for verb in "run", "shapes", "compare", "diff", "trace", "extract":
        yield verb, server.post(f"/api/v1/{verb}", MISMATCH)
    parts = {"model": "tiny", "image": ("image.npy", (EXAMPLES / "image.npy").read_bytes())}
    dump = {"tensors": ("device.npz", (EXAMPLES / "device.npz").read_bytes())}
    for verb in "run", "shapes", "diff", "inspect":
        yield f"{verb} of a model", post_form(server, parts, verb=verb)
    for verb in "compare", "trace":
        yield f"{verb} of a model", post_form(server, parts | dump, verb=verb)
    yield "cases", server.post("/api/v1/cases", SUITE)
    for path in "ops", "ops/onnx.Clip", "models":
        yield path, server.get(f"/api/v1/{path}")
    yield "refusal", server.post("/api/v1/run", {})


def http_names(server):
    document = server.get("/openapi.json").json()
    for path, methods in document["paths"].items():
        yield f"route {path}", {method.upper() for method in methods}
    yield "error codes", document["components"]["schemas"]["Error"]["properties"]["code"]["enum"]
    for name, reply in replies(server):
        yield f"reply to {name}", keys(reply.json())
    relu = server.post("/api/v1/run", {"op": "onnx.Relu", "inputs": [{"data": 1}]}).json()
    yield "default opset", [str(relu["opset"])]
    yield "metrics", re.findall(r"^# TYPE (\S+)", server.get("/metrics").body.decode(), re.M)


def operator_names(server):
    sides = "inputs", "outputs"
    for summary in server.get("/api/v1/ops").json()["ops"]:
        op = server.get(f"/api/v1/ops/{summary['name']}").json()
        ports = [f"{s[:-4]}{i}={p['name']}" for s in sides for i, p in enumerate(op[s])]
        defaults = [f"{a['name']}={a['default']}" for a in op["attributes"] if "default" in a]
        others = [a["name"] for a in op["attributes"] if "default" not in a]
        yield (
            f"operator {op['name']}",
            [name.replace(" ", "") for name in ports + defaults + others],
        )


def command_names():
    for command in re.findall(r"^  (\w+) ", cli("--help").stdout, re.M):
        flags = re.findall(r"^  (?:(-\w), )?(--[\w-]+)", cli(command, "--help").stdout, re.M)
        yield f"command {command}", {flag for pair in flags for flag in pair if flag}


def parameters(function):
    """Each as a caller may give it: by its position, by its name, or both."""
    for position, p in enumerate(inspect.signature(function).parameters.values()):
        if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD):
            yield f"{position}" if p.kind == p.POSITIONAL_ONLY else f"{position}={p.name}"
        else:
            yield {p.VAR_POSITIONAL: "*", p.VAR_KEYWORD: "**"}.get(p.kind, p.name)


def python_names():
    for name in opserve.__all__:
        thing = getattr(opserve, name)
        own = [kind for kind in getattr(thing, "__mro__", ()) if "opserve" in kind.__module__]
        members = {k: v for kind in own[::-1] for k, v in vars(kind).items() if k[0] != "_"}
        is_plain = name not in ("QuantizedArray", "Report")  # their constructors are built in
        yield f"python {name}", [*(parameters(thing) if is_plain else []), *members]
        for key, member in members.items():
            if inspect.isfunction(member):
                yield f"python {name}.{key}", parameters(member)


def interface():
    """The set of names under each heading."""
    with Server("--models", EXAMPLES / "models") as server:
        found = [*command_names(), *http_names(server), *python_names(), *operator_names(server)]
    return {heading: set(names) for heading, names in found}
