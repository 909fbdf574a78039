"""Records what an interpreter makes of each model, in the form of ../shared/field/tflite.

Usage, in the `litert` or `micro` environment: interpret.py ARITHMETIC[,...] FOLDER MODEL...

NAME.in.npz gets the inputs by position, and NAME.ARITHMETIC.npz the tensors by `#index`. The files
with `steps` in their names hold several invocations. A model that is refused gets no tensors.
"""

import importlib
import itertools
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np

STEPS = 3
MICRO_ARENA_BYTES = 256 << 20
Tensors = dict[str, np.ndarray]


def draw(rng: np.random.Generator, details: dict[str, Any]) -> np.ndarray:
    shape, dtype = (STEPS, *details["shape"]), details["dtype"]
    if dtype is np.bytes_:
        return np.char.mod(b"w%d", rng.integers(0, 7, shape))
    if np.issubdtype(dtype, np.floating):
        return rng.uniform(-1, 1, shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def save_inputs(stem: Path, inputs: list[dict[str, Any]]) -> list[np.ndarray]:
    rng = np.random.default_rng(1)
    arrays = [draw(rng, details) for details in inputs]
    np.savez(f"{stem}.in.npz", *[array[0] for array in arrays])
    np.savez(f"{stem}.steps-in.npz", *arrays)
    return arrays


def stacked(steps: list[Tensors]) -> Tensors:
    return {key: np.stack([step[key] for step in steps]) for key in steps[0]}


def main_graph(schema: Any, model: Path) -> Any:
    return schema.ModelT.InitFromPackedBuf(model.read_bytes(), 0).subgraphs[0]


def run_litert(model: Path, stem: Path, resolver: str, keeps_all: bool) -> list[Tensors]:
    api = importlib.import_module("ai_edge_litert.interpreter")
    schema = importlib.import_module("ai_edge_litert.schema_py_generated")
    interpreter = api.Interpreter(
        str(model),
        experimental_op_resolver_type=api.OpResolverType[resolver],
        experimental_preserve_all_tensors=keeps_all,
        num_threads=1,
    )
    interpreter.allocate_tensors()
    graph = main_graph(schema, model)
    # A loop reuses or frees what goes through it, even when tensors are preserved.
    loops = [op for op in graph.operators if is_loop(schema, op)]
    looping = {int(i) for op in loops for i in [*op.inputs, *op.outputs]}
    written = [i for op in graph.operators if op.outputs is not None for i in op.outputs]
    wanted = [i for i in written if i not in looping] if keeps_all else list(graph.outputs)
    wanted = [i for i in wanted if graph.tensors[i].type != schema.TensorType.RESOURCE]
    inputs = interpreter.get_input_details()
    steps = []
    for arrays in zip(*save_inputs(stem, inputs), strict=True):
        for details, array in zip(inputs, arrays, strict=True):
            interpreter.set_tensor(details["index"], array)
        interpreter.invoke()
        steps.append({f"#{index}": read_tensor(interpreter, index) for index in wanted})
    return steps


def read_tensor(interpreter: Any, index: int) -> np.ndarray:
    array: np.ndarray = interpreter.get_tensor(index)
    return array.astype(bytes) if array.dtype == object else array


def is_loop(schema: Any, operator: Any) -> bool:
    return bool(operator.builtinOptionsType == schema.BuiltinOptions.WhileOptions)


def record_litert(arithmetic: str, resolver: str, model: Path, stem: Path) -> None:
    if resolver == "BUILTIN_REF":
        np.savez(f"{stem}.{arithmetic}.npz", **run_litert(model, stem, resolver, keeps_all=True)[0])
    steps = run_litert(model, stem, resolver, keeps_all=False)
    np.savez(f"{stem}.steps-{arithmetic}.npz", **stacked(steps))


def record_inner_tensors(model: Path, stem: Path) -> None:
    """XNNPACK shows only a model's outputs, so this makes every computed tensor one."""
    schema = importlib.import_module("ai_edge_litert.schema_py_generated")
    whole = schema.ModelT.InitFromPackedBuf(model.read_bytes(), 0)
    graph = whole.subgraphs[0]
    computed = list(graph.inputs)
    for op in graph.operators:
        computed += list(op.outputs) if set(op.inputs) & set(computed) else []
    graph.outputs = computed[len(graph.inputs) :]
    builder = flatbuffers.Builder()
    builder.Finish(whole.Pack(builder), file_identifier=b"TFL3")
    opened = Path(f"{stem}.opened.tflite")
    opened.write_bytes(builder.Output())
    np.savez(f"{stem}.litert-xnnpack.npz", **run_litert(opened, stem, "BUILTIN", False)[0])


def record_micro(model: Path, stem: Path, keeps_all: bool = False) -> None:
    runtime = importlib.import_module("tflite_micro.python.tflite_micro.runtime")
    schema = importlib.import_module(
        "tflite_micro.tensorflow.lite.micro.python.schema_py_generated"
    )
    config = runtime.InterpreterConfig[
        "kPreserveAllTensors" if keeps_all else "kAllocationRecording"
    ]
    interpreter = runtime.Interpreter.from_file(str(model), [], MICRO_ARENA_BYTES, config)
    graph = main_graph(schema, model)
    inputs = [interpreter.get_input_details(i) for i in range(len(graph.inputs))]
    steps = []
    for arrays in zip(*save_inputs(stem, inputs), strict=True):
        for position, array in enumerate(arrays):
            interpreter.set_input(array, position)
        interpreter.invoke()
        if keeps_all:
            written = [int(i) for op in graph.operators for i in op.outputs]
            tensors = {f"#{i}": interpreter.GetTensor(i, 0)["tensor_data"] for i in written}
            np.savez(f"{stem}.micro.npz", **tensors)
            return
        outputs = enumerate(graph.outputs)
        steps.append({f"#{index}": np.array(interpreter.get_output(i)) for i, index in outputs})
    np.savez(f"{stem}.steps-micro.npz", **stacked(steps))


RECORDERS: dict[str, Callable[[Path, Path], None]] = {
    "litert": partial(record_litert, "litert", "BUILTIN_REF"),
    "litert-optimized": partial(
        record_litert, "litert-optimized", "BUILTIN_WITHOUT_DEFAULT_DELEGATES"
    ),
    "litert-xnnpack": partial(record_litert, "litert-xnnpack", "BUILTIN"),
    "inside-xnnpack": record_inner_tensors,
    "micro": record_micro,
    "inside-micro": partial(record_micro, keeps_all=True),
}


def main(arithmetics: list[str], folder: Path, models: list[Path]) -> None:
    for arithmetic, model in itertools.product(arithmetics, models):
        try:
            RECORDERS[arithmetic](model, folder / model.stem)
        except (RuntimeError, ValueError) as error:
            print(f"{arithmetic} refuses {model.name}: {str(error)[:300]}")


if __name__ == "__main__":
    main(sys.argv[1].split(","), Path(sys.argv[2]), [Path(name) for name in sys.argv[3:]])
