"""No verb writes to a caller's array, or reads past its end. Either would end this process."""

import ctypes
import mmap
from contextlib import suppress

import numpy as np
import opserve
import pytest
from harness import ROOT
from onnx.parser import parse_model
from opserve import OpserveError

LIBC = ctypes.CDLL(None)
NO_ACCESS = 0


def guarded(array):
    """A read-only copy that ends where an unreadable page begins."""
    if array is None or array.dtype == object:
        return array
    size = -(-array.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    pages = mmap.mmap(-1, size + mmap.PAGESIZE)
    copy = np.ndarray(array.shape, array.dtype, pages, size - array.nbytes)
    copy[...] = array
    start = ctypes.addressof(ctypes.c_char.from_buffer(pages))
    for at, length, access in (0, size, mmap.PROT_READ), (size, mmap.PAGESIZE, NO_ACCESS):
        assert LIBC.mprotect(ctypes.c_void_p(start + at), ctypes.c_size_t(length), access) == 0
    return copy


def reversed_copy(array):
    return guarded(array.ravel()[::-1].reshape(array.shape))


def has_only_numbers(case):
    return all(t is None or t.dtype != object for t in case.inputs + case.outputs)


@pytest.mark.parametrize("dialect", sorted({op["name"].rpartition(".")[0] for op in opserve.ops()}))
def test_operators(dialect):
    names = [op["name"] for op in opserve.ops() if op["name"].startswith(f"{dialect}.")]
    judged = 0
    for name in names:
        cases = []
        with suppress(OpserveError):  # some run only inside a model
            cases = opserve.cases(name, seed=3, count=4, max_elements=300)
        for case in filter(has_only_numbers, cases):
            inputs = [guarded(array) for array in case.inputs]
            assert opserve.compare(case, *inputs, outputs=list(map(guarded, case.outputs)))["match"]
            opserve.compare(case, *inputs, outputs=list(map(reversed_copy, case.outputs)))
            opserve.run_all(case, *inputs)
            opserve.diff(case, *inputs)
            judged += 1
    assert judged >= len(names)


@pytest.mark.parametrize("path", ["conversion/sound.onnx", "conversion/int8.tflite"])
def test_models(path):
    model = opserve.load(ROOT / "examples" / path)
    (port,) = opserve.inspect(model)["inputs"]
    x = guarded(opserve.run(model, seed=1, outputs=port["name"]))
    every = opserve.run_all(model, x, outputs="*")
    assert opserve.compare(model, x, outputs={k: guarded(v) for k, v in every.items()})["match"]
    wrong = {name: reversed_copy(array) for name, array in every.items()}
    assert not opserve.compare(model, x, outputs=wrong)["match"]


def test_a_model_whose_first_node_could_work_in_place():
    model = parse_model("""<ir_version: 8, opset_import: ["" : 18]>
        g (float[N] x) => (float[N] y, float[N] z) { z = Identity(x)  t = Neg(z)  y = Abs(t) }""")
    y, z = opserve.run_all(opserve.load(model), guarded(np.full(1 << 18, 2, "f4"))).values()
    z += 1
    assert (y == 2).all() and (z == 3).all()
