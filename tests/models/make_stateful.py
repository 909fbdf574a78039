"""Makes the models of tests/models/stateful with the stock converter, and records what each
interpreter gives over several steps. test_tflite_control_flow.py replays those.

    script=tests/models/make_stateful.py
    "$(tests/support/venv tflite)/bin/python" $script convert signatures reference optimized xnnpack
    "$(tests/support/venv litert)/bin/python" $script litert dumps
    "$(tests/support/venv micro)/bin/python" $script micro
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).with_name("stateful")
INSIDE = FOLDER / "inside"
STEPS = 6


def functions(tf):
    """By name: a function, the shapes and datatypes of its inputs, and what holds its variables."""
    random = np.random.default_rng(5)
    matrix = tf.constant(random.normal(0, 0.5, (4, 4)), tf.float32)
    row, count = ([1, 4], tf.float32), ([], tf.int32)
    holder = tf.Module()
    holder.total = tf.Variable(random.normal(size=(1, 4)).astype(np.float32))
    holder.calls = tf.Variable(0)

    def repeat(x, n):
        return tf.while_loop(
            lambda i, y: i < n, lambda i, y: (i + 1, tf.nn.relu(y @ matrix) + x), (0, x)
        )[1]

    def swap(x, n):
        pair = tf.while_loop(lambda i, a, b: i < n, lambda i, a, b: (i + 1, b, a), (0, x, x * 3))
        return pair[1] - pair[2] * 2

    def grow(x, n):
        grown = tf.while_loop(
            lambda i, y: i < n,
            lambda i, y: (i + 1, tf.concat([y @ matrix, x], 0)),
            (0, x),
            shape_invariants=(tf.TensorShape([]), tf.TensorShape([None, 4])),
        )[1]
        return tf.reduce_mean(grown, 0, keepdims=True)

    def nest(x, n):
        def body(i, y):
            return i + 1, tf.cond(i < 2, lambda: repeat(y, i), lambda: y * 0.5)

        return tf.while_loop(lambda i, y: i < n, body, (0, x))[1]

    def accumulate(x, n):
        def body(i):
            holder.total.assign(holder.total * 0.5 + x)
            return [i + 1]

        before = holder.total + x
        tf.while_loop(lambda i: i < n, body, [0])
        return before

    def count_calls(x):
        holder.calls.assign(holder.calls + 1)
        return repeat(x, holder.calls.read_value())

    recurrent = tf.keras.layers.LSTM(4)
    recurrent.build([1, 5, 3])
    made = {f.__name__: (f, [row, count], holder) for f in (repeat, swap, grow, nest, accumulate)}
    return made | {
        "count_calls": (count_calls, [row], holder),
        "lstm": (lambda x: recurrent(x), [([1, 5, 3], tf.float32)], None),
    }


def convert():
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    tf.keras.utils.set_random_seed(5)
    random = np.random.default_rng(6)
    for name, (function, inputs, holder) in functions(tf).items():
        concrete = tf.function(function).get_concrete_function(*(tf.TensorSpec(*i) for i in inputs))
        if holder is None:
            concrete = convert_variables_to_constants_v2(concrete, lower_control_flow=False)
        model = tf.lite.TFLiteConverter.from_concrete_functions([concrete], holder).convert()
        (FOLDER / f"{name}.tflite").write_bytes(model)
        values = [
            random.permutation(STEPS).astype(np.int32)
            if detail["dtype"] == np.int32
            else random.normal(size=(STEPS, *detail["shape"])).astype(np.float32)
            for detail in tf.lite.Interpreter(model_content=model).get_input_details()
        ]
        np.savez(FOLDER / f"{name}.in.npz", *values)


def convert_signatures():
    """A file whose second signature has a loop, and what TensorFlow Lite gives for each."""
    import tensorflow as tf

    repeat, inputs, holder = functions(tf)["repeat"]
    specs = [tf.TensorSpec(*i, name=name) for i, name in zip(inputs, "xn", strict=True)]
    signatures = {
        "double": tf.function(lambda x: {"twice": x * 2}).get_concrete_function(specs[0]),
        "repeat": tf.function(lambda x, n: {"y": repeat(x, n)}).get_concrete_function(*specs),
    }
    with tempfile.TemporaryDirectory() as saved:
        tf.saved_model.save(holder, saved, signatures)
        model = tf.lite.TFLiteConverter.from_saved_model(saved).convert()
    (INSIDE / "signatures.tflite").write_bytes(model)
    runner = tf.lite.Interpreter(model_content=model).get_signature_runner
    x, n = np.float32([[0.5, -1, 2, 0.25]]), np.array(3, np.int32)
    results = runner("double")(x=x) | runner("repeat")(x=x, n=n)
    np.savez(INSIDE / "signatures.npz", x=x, n=n, **results)


def record_dumps():
    """What LiteRT holds in every subgraph after each step, by opserve's number for the tensor."""
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    for name in ("lstm", "count_calls"):
        interpreter = Interpreter(
            str(FOLDER / f"{name}.tflite"),
            experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
            experimental_preserve_all_tensors=True,
        )
        interpreter.allocate_tensors()
        details = [interpreter.get_tensor_details(g) for g in range(interpreter.num_subgraphs())]
        named = [(d["index"], g) for g, listed in enumerate(details) for d in listed if d["name"]]
        dump = {}
        for inputs in zip(*np.load(FOLDER / f"{name}.in.npz").values(), strict=True):
            for detail, x in zip(interpreter.get_input_details(), inputs, strict=True):
                interpreter.set_tensor(detail["index"], x)
            interpreter.invoke()
            for number, place in enumerate(named):
                with contextlib.suppress(ValueError):  # a resource, or one without memory
                    dump.setdefault(f"#{number}", []).append(interpreter.get_tensor(*place))
        numbers = {key: v for key, v in dump.items() if v and v[0].dtype.kind in "bif"}
        np.savez_compressed(INSIDE / f"{name}.npz", **numbers)


def micro_steps(model, steps):
    from tflite_micro.python.tflite_micro import runtime

    interpreter = runtime.Interpreter.from_bytes(model, arena_size=1 << 20)
    for inputs in steps:
        for position, x in enumerate(inputs):
            interpreter.set_input(np.asarray(x), position)
        interpreter.invoke()
        yield np.array(interpreter.get_output(0))


def interpreter_steps(arithmetic, model, steps):
    if arithmetic == "litert":
        from ai_edge_litert.interpreter import Interpreter, OpResolverType
    else:
        from tensorflow.lite.python.interpreter import Interpreter, OpResolverType
    resolver = {
        "optimized": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        "xnnpack": OpResolverType.BUILTIN,
    }.get(arithmetic, OpResolverType.BUILTIN_REF)
    interpreter = Interpreter(model_content=model, experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    for inputs in steps:
        for detail, x in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(detail["index"], x)
        interpreter.invoke()
        yield interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


def record(arithmetic):
    found = {}
    for path in sorted(FOLDER.glob("*.tflite")):
        # Micro fixes every shape before it runs.
        if (arithmetic, path.stem) == ("micro", "grow"):
            continue
        model, steps = (
            path.read_bytes(),
            zip(*np.load(path.with_suffix(".in.npz")).values(), strict=True),
        )
        is_micro = arithmetic == "micro"
        results = (
            micro_steps(model, steps) if is_micro else interpreter_steps(arithmetic, model, steps)
        )
        found[path.stem] = np.stack(list(results))
    np.savez(FOLDER / f"{arithmetic}.npz", **found)


if __name__ == "__main__":
    JOBS = {"convert": convert, "signatures": convert_signatures, "dumps": record_dumps}
    for word in sys.argv[1:]:
        JOBS[word]() if word in JOBS else record(word)
