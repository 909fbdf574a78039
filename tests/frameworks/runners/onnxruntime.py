"""A default session of onnxruntime, on each processor that has an arithmetic."""

from . import Answer, Model, onnx_model
from . import onnxruntime_builds as builds

DIALECT = "onnx"
ARITHMETICS = builds.ARITHMETICS


def answer(case, model, feeds, fed):
    content, arithmetic = model.SerializeToString(), case["arithmetic"]
    outputs = builds.run(arithmetic, content, feeds)
    return Answer(outputs, builds.SOURCES[arithmetic], model=Model(".onnx", content, fed))


def run(case):
    return answer(case, *onnx_model.build(case), [t for t in case["inputs"] if t])
