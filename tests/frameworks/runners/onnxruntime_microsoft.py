"""onnxruntime's own operators in a default session, on each processor that has an arithmetic."""

from program import folded

from . import microsoft, onnxruntime

DIALECT = microsoft.DIALECT
ARITHMETICS = onnxruntime.ARITHMETICS


def run(case):
    name = folded(case["op"])
    if name.startswith("qlinear") and name not in ("qlinearconv", "qlinearconcat"):
        case = microsoft.with_zero_points(case)
    fed = microsoft.fed_positions(case)
    if name.startswith("skip") and len(case["outputs"]) > 1:
        raise ValueError("onnxruntime leaves the moments of a row unwritten")
    model, feeds = microsoft.build(case, fed, unwritten=())
    return onnxruntime.answer(case, model, feeds, [case["inputs"][i] for i in fed])
