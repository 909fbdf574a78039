"""Contenders that run one operator. A case's tensors hold NumPy arrays as their `data`."""

import json
import subprocess
import tempfile
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import numpy as np
from measure import PROGRAMS, USES_CPU_TIME, race, timed


def tensor(array, **keys):
    return {"datatype": array.dtype.name, "shape": list(array.shape), "data": array, **keys}


def binary_form(case):
    """The case's JSON and its tensors' bytes."""
    inputs, arrays = [], []
    for given in case["inputs"]:
        if given is not None:
            arrays.append(np.asarray(given["data"]))
            given = {key: value for key, value in given.items() if key != "data"}
            given["parameters"] = {"binary_data_size": arrays[-1].nbytes}
        inputs.append(given)
    return json.dumps(case | {"inputs": inputs}).encode(), b"".join(a.tobytes() for a in arrays)


@contextmanager
def opserve_kernel(case, threads=1, model=None):
    """Gives the contender, which executes a prepared plan, and the first output's bytes.
    With the path of a `model`, the case needs only inputs."""
    with tempfile.TemporaryDirectory() as folder:
        if model:
            Path(folder, f"timed{model.suffix}").symlink_to(model)
            case = case | {"model": "timed"}
        text, tensors, output = (Path(folder, name) for name in ("case", "tensors", "output"))
        for path, content in zip((text, tensors), binary_form(case), strict=True):
            path.write_bytes(content)
        command = [PROGRAMS / "bench_kernel", text, tensors, output, str(threads)]
        with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as process:

            def contender(count):
                print(count, file=process.stdin, flush=True)
                wall, cpu = map(float, process.stdout.readline().split())
                return cpu if USES_CPU_TIME and threads == 1 else wall

            contender(0)
            yield contender, output.read_bytes()


def onnxruntime_peer(case, constants=()):
    """(contender, first output, name). One thread, with inputs and output bound beforehand.
    `constants` are the positions of inputs that a real model would store."""
    import onnxruntime
    from onnx import numpy_helper
    from runners import onnx_model

    model, feeds = onnx_model.build(case)
    for position in constants:
        name = f"x{position}"
        model.graph.initializer.append(numpy_helper.from_array(feeds.pop(name), name))
        model.graph.input.remove(next(i for i in model.graph.input if i.name == name))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    output = session.run(None, feeds)[0].copy()
    binding = session.io_binding()
    for name, array in feeds.items():
        binding.bind_cpu_input(name, array)
    binding.bind_output("y0", "cpu", 0, output.dtype, output.shape, output.ctypes.data)

    def call(keep_alive=(feeds, output)):
        session.run_with_iobinding(binding)

    return timed(call), output, f"onnxruntime {version('onnxruntime')}"


def tflite_peer(case, kernels="xnnpack"):
    """(contender, first output, name). One thread; `kernels` is xnnpack, optimized or reference."""
    from ai_edge_litert import interpreter as api
    from ai_edge_litert import schema_py_generated as schema
    from runners import tflite_interpreter, tflite_model

    interpreter = api.Interpreter(
        model_content=tflite_model.build(schema, case),
        experimental_op_resolver_type=api.OpResolverType[tflite_interpreter.RESOLVERS[kernels][0]],
        num_threads=1,
    )
    interpreter.allocate_tensors()
    fed = zip(interpreter.get_input_details(), tflite_model.fed_arrays(case), strict=True)
    for details, array in fed:
        interpreter.set_tensor(details["index"], array)
    interpreter.invoke()
    output = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    if kernels == "xnnpack":
        kernels = "XNNPACK" if tflite_interpreter.is_delegated(interpreter) else "built-in"
    return timed(interpreter.invoke), output, f"LiteRT {version('ai-edge-litert')} {kernels}"


@contextmanager
def checked_kernel(case, expected, rtol, atol):
    """opserve's contender, once its answer agrees with `expected`."""
    with opserve_kernel(case) as (ours, output):
        got = np.frombuffer(output, expected.dtype).reshape(expected.shape)
        if not np.array_equal(got, expected):
            np.testing.assert_allclose(1.0 * got, 1.0 * expected, rtol, atol, err_msg=case["op"])
        yield ours


def kernel_row(name, case, peer, rtol=0.0, atol=0.0, **row):
    """Races `case` against a peer's triple. `row` is as for race()."""
    contender, expected, peer_name = peer
    with checked_kernel(case, expected, rtol, atol) as ours:
        return race(name, ours, contender, peer_name, **row)
