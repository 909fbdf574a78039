"""Times small calls in process, beside onnxruntime's call of a one-node model.

Run it with a Python that has the wheel and tests/requirements/packages.txt. Each figure is the
median of 50 rounds, in which the calls alternate, in microseconds of the thread's CPU time.
"""

import statistics
import time
import timeit

import numpy as np
import onnxruntime
import opserve
from onnx.parser import parse_model

ROUNDS, CALLS = 50, 200
MODEL = parse_model("""<ir_version: 8, opset_import: ["" : 18]>
    g (float[16] x) => (float[16] y) { y = Relu(x) }""").SerializeToString()

x = np.ones(16, np.float32)
codes = opserve.quantized(np.ones(16, np.int8), scale=0.5)
theirs, ours = onnxruntime.InferenceSession(MODEL), opserve.InferenceSession(MODEL)
calls = {
    "onnxruntime's session": lambda: theirs.run(None, {"x": x}),
    "InferenceSession": lambda: ours.run(None, {"x": x}),
    "run": lambda: opserve.run("onnx.Relu", x),
    "run, quantized": lambda: opserve.run(
        "tflite.LEAKY_RELU", codes, alpha=0.5, outputs=codes.quantization
    ),
    "compare": lambda: opserve.compare("onnx.Relu", x, outputs=x),
}
times = {name: [] for name in calls}
for _ in range(ROUNDS):
    for name, call in calls.items():
        times[name].append(timeit.timeit(call, timer=time.thread_time, number=CALLS) / CALLS * 1e6)
medians = {name: statistics.median(rounds) for name, rounds in times.items()}
for name, median in medians.items():
    print(f"{name:24}{median:6.1f} us {median / next(iter(medians.values())):5.1f} times")
