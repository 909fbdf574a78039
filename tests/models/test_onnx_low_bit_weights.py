"""MatMulNBits takes a shorter way when its weights are constants, which must change no bit."""

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import cli
from onnx import helper, numpy_helper
from test_goldens import ISAS

DEPTH, COLUMNS = 200, 70  # Both end within a block, and the columns fill two panels.


def model_of(arrays, fed, **attributes):
    names = ["A", "B", "scales", "zero_points", "", "bias"]
    node = helper.make_node("MatMulNBits", names, ["y"], domain="com.microsoft", **attributes)
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in arrays.items()
        if name in fed
    ]
    constants = [numpy_helper.from_array(x, name) for name, x in arrays.items() if name not in fed]
    result = helper.make_empty_tensor_value_info("y")
    graph = helper.make_graph([node], "product", declared, [result], constants)
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


@pytest.mark.parametrize(
    ("rows", "bits", "block_size"), [(1, 4, 32), (4, 2, 16), (7, 8, 64), (141, 4, 128)]
)
def test_constant_weights_give_the_bits_of_fed_ones(rows, bits, block_size, tmp_path):
    random, blocks = np.random.default_rng(rows), -(-DEPTH // block_size)
    arrays = {
        "A": random.standard_normal((rows, DEPTH), np.float32),
        "B": random.integers(0, 256, (COLUMNS, blocks, block_size * bits // 8), np.uint8),
        "scales": random.standard_normal((COLUMNS, blocks), np.float32) / 2**bits,
        "zero_points": random.integers(0, 256, (COLUMNS, -(-blocks * bits // 8)), np.uint8),
        "bias": random.standard_normal(COLUMNS, np.float32),
    }
    sizes = {"K": DEPTH, "N": COLUMNS, "bits": bits, "block_size": block_size}

    def run(fed, *flags):
        model, inputs, result = (tmp_path / name for name in ("m.onnx", "x.npz", "y.npy"))
        onnx.save(model_of(arrays, fed, **sizes), model)
        np.savez(inputs, **{name: arrays[name] for name in fed})
        done = cli("run", model, inputs, *flags, "-o", result)
        assert done.returncode == 0, done.stderr
        return np.load(result)

    plain = run(arrays.keys())
    for isa in ISAS:
        assert run(["A"], "--threads", "3", "--isa", isa).tobytes() == plain.tobytes(), isa
    session = onnxruntime.InferenceSession(model_of(arrays, ["A"], **sizes).SerializeToString())
    np.testing.assert_allclose(plain, session.run(None, {"A": arrays["A"]})[0], 0, 1e-4)
