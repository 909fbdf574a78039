"""Valid inputs to start from. A function seeds_NAME, in any file here, feeds the target NAME."""

import gzip
import json
import zlib

import numpy as np
from forms import saved
from harness import cli, vectors

X = np.float32([[0, 1, 3], [1, -1, -2]])
LEAKY = {"op": "LeakyRelu", "attributes": {"negative_slope": 0.5}}
CASE = LEAKY | {"inputs": [{"datatype": "FP32", "shape": [2, 3], "data": X.tolist()}]}
WRONG = {"outputs": [{"shape": [2, 3], "data": X.tolist()}], "index": [1, 2], "id": "é"}
VERBS = ["run", "shapes", "compare", "diff", "trace"]


def encode(document):
    return json.dumps(document).encode()


def safetensors(name):
    entry = {"dtype": "F32", "shape": X.shape, "data_offsets": [0, X.nbytes]}
    header = encode({"__metadata__": {"format": "np"}, name: entry})
    return len(header).to_bytes(8, "little") + header + X.tobytes()


def seeds_json():
    for verb in range(len(VERBS)):
        yield bytes([verb]) + encode(CASE | WRONG | {"tolerance": {"rtol": 1e-3, "atol": 0}})
    yield b'\0{"op":"Log1p","inputs":[{"datatype":"BF16","data":[NaN,"-Infinity",-0,1e-50]}]}'
    short = [text for text in map(encode, vectors()) if len(text) < 700]
    for i, text in enumerate(short[:: 1 + len(short) // 150]):
        yield bytes([i]) + text


def seeds_request():
    def request(method, path, body=b"", *headers):
        return "\n".join([method, path, *headers, "\n"]).encode() + body

    def framed(path, document, *headers):
        head = encode(document | {"parameters": {"binary_data_output": True}})
        length = f"Inference-Header-Content-Length:{len(head)}"
        return request("POST", path, head + X.tobytes(), length, *headers)

    suite = {"op": "circle.LeakyRelu", "seed": 1, "count": 2}
    yield request("POST", "/api/v1/cases", encode(suite))
    for path in ["/api/v1/ops/PReLU", "/api/v1/models", "/v2", "/v2/health/ready", "/metrics"]:
        yield request("GET", path)
    binary = {"datatype": "FP32", "shape": X.shape, "parameters": {"binary_data_size": X.nbytes}}
    for verb in VERBS:
        yield framed(f"/api/v1/{verb}", LEAKY | WRONG | {"inputs": [binary]})
    for coding, compress in [("gzip", gzip.compress), ("deflate", zlib.compress)]:
        yield request("POST", "/api/v1/run", compress(encode(CASE)), f"Content-Encoding:{coding}")
    for media in ["npy", "npz", "safetensors"]:
        yield request("POST", "/api/v1/run", encode(CASE), f"Accept:application/x-{media};q=0.9")
    model = "/v2/models/onnx.LeakyRelu"
    infer = {"id": "1", "inputs": [CASE["inputs"][0] | {"name": "X"}], "outputs": [{"name": "Y"}]}
    yield request("POST", f"{model}/infer", encode(infer | {"parameters": {"alpha": 0.5}}))
    yield framed(f"{model}/versions/1/infer", {"inputs": [binary | {"name": "X"}]})
    yield request("GET", model)
    yield request("GET", f"{model}/ready")


def seeds_form():
    def form(**parts):
        body = b""
        for name, content in parts.items():
            file, content = content if isinstance(content, tuple) else (None, content.encode())
            head = f'--frontier\r\nContent-Disposition: form-data; name="{name}"'
            head += f'; filename="{file}"' if file else ""
            body += f"{head}\r\n\r\n".encode() + content + b"\r\n"
        return body + b"--frontier--\r\n"

    npy = ("x.npy", saved(np.save, X))
    raw = {"input.datatype": "UINT8", "input.shape": "2,3", "input": ("x.bin", bytes(range(6)))}
    scales = {"input.scale": "0.5", "input.zero_point": "3", "output.scale": "0.25"}
    yield b"\0\0" + form(op="circle.LeakyRelu", alpha="0.1", **raw, **scales)
    yield b"\0\2" + form(op="PReLU", input_x=npy, weight=("w.txt", b"1 2 3"))
    yield b"\2\0" + form(op="onnx.Relu", opset="14", tolerance="ulp=1", X=npy, Y=npy)
    yield b"\0\1" + form(case=("c.json", encode({"op": "onnx.Relu"})), X=npy)
    yield b"\0\3" + form(op="onnx.Relu", tensors=("t.safetensors", safetensors("X")))


def seeds_npy():
    for dtype in ["?", "i1", "<u2", ">i4", "<i8", "<f2", ">f4", "<f8"]:
        yield saved(np.save, X.astype(dtype))
    for array in [np.asfortranarray(X), X[0, 0], X[:0]]:
        yield saved(np.save, array)
    yield saved(np.lib.format.write_array, X, (3, 0))


def seeds_archive():
    yield saved(np.savez, data=X)
    yield saved(np.savez_compressed, data=X, other=X)
    yield safetensors("data")


def seeds_text_dump():
    yield saved(np.savetxt, X)
    yield saved(np.savetxt, X, delimiter=";", header="values", newline="\r\n")
    yield repr(X).encode()
    yield b"\xef\xbb\xbf1,2,nan,-inf\n"
    yield b"const float x[2] = { 1.0f, /* two */ 0x02, };"


def seeds_operators():
    """Each operator unchanged, through one verb after another."""
    for index in range(len(cli("ops").stdout.splitlines())):
        yield bytes([index % 256, index // 256, index % len(VERBS), 0])
