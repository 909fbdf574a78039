import numpy as np
from kernels import kernel_row, onnxruntime_peer, opserve_kernel, tensor
from known.onnx_elementwise import SMOOTH
from measure import wanted

TITLE = "FP32 transcendentals"
METHOD = (
    "One thread, 65,536 elements from -8 to 8 (Log, and the base of Pow: their magnitudes). The "
    "notes give each side's worst error on those, against FP64."
)
ENVIRONMENT = "kernel-peers"

EXACT = SMOOTH | {
    "Elu": lambda x: np.where(x < 0, np.expm1(x), x),
    "Exp": np.exp,
    "Log": np.log,
    "Pow": np.power,
    "Tanh": np.tanh,
}


def worst_ulps(got, exact):
    ulps = (abs(got - exact) / np.spacing(abs(exact).astype(np.float32))).max()
    return f"{ulps:.1f}" if ulps < 100 else f"{ulps:,.0f}"


def row(name, op, inputs, attributes):
    case = {"op": f"onnx.{op}", "attributes": attributes, "inputs": [tensor(x) for x in inputs]}
    exact = EXACT[op](*(x.astype(np.float64) for x in inputs), **attributes)
    peer = onnxruntime_peer(case)
    with opserve_kernel(case) as (_, output):
        ours = np.frombuffer(output, np.float32)
    note = f"{worst_ulps(ours, exact)} ulps against {worst_ulps(peer[1], exact)}"
    return kernel_row(name, case, peer, 1e-6, 1e-6, group="transcendentals", target=0.5, note=note)


def rows():
    x, y = np.random.default_rng(1).uniform(-8, 8, (2, 1 << 16)).astype(np.float32)
    for op in sorted(EXACT):
        if wanted(op):
            yield row(op, op, {"Log": [abs(x)], "Pow": [abs(x), y]}.get(op, [x]), {})
    if wanted(name := "Gelu by tanh"):
        yield row(name, "Gelu", [x], {"approximate": "tanh"})
