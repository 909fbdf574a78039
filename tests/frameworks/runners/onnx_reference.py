"""The NumPy evaluator of the onnx package: a second opinion where ONNX Runtime has no kernel."""

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from . import Answer, onnx_model

DIALECT = "onnx"
ARITHMETICS = ["reference"]
SOURCE = f"onnx {onnx.__version__} reference evaluator"


def run(case):
    model, feeds = onnx_model.build(case)
    return Answer([np.asarray(y) for y in ReferenceEvaluator(model).run(None, feeds)], SOURCE)
