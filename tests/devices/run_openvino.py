"""A runner for OpenVINO's CPU plugin, which no arithmetic reproduces. It needs `openvino`."""

import sys

import numpy as np
import openvino

model, inputs, outputs = sys.argv[1:]
core = openvino.Core()
try:
    # By default it computes in BF16 on the processors that have that.
    compiled = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
except RuntimeError as refusal:
    print(refusal, file=sys.stderr)
    sys.exit(77)
given = np.load(inputs)
results = compiled({port: given[min(port.names & set(given))] for port in compiled.inputs})
np.savez(outputs, **{name: results[port] for port in compiled.outputs for name in port.names})
