"""The verbs in process. Expected values are NumPy's, TensorFlow Lite's from examples/, or,
where the point is that the two agree, a server's."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import opserve
import pytest
import test_python
from harness import ROOT, Server
from numpy.testing import assert_array_equal, assert_equal
from opserve import Client, Engine, Model, OpserveError

EXAMPLES = ROOT / "examples"
TINY = EXAMPLES / "models/tiny.tflite"
IMAGE = np.load(EXAMPLES / "image.npy")
REFERENCE = dict(np.load(EXAMPLES / "reference.npz"))
DEVICE = dict(np.load(EXAMPLES / "device.npz"))
FLOAT, PORTED = EXAMPLES / "conversion/float.tflite", EXAMPLES / "conversion/ported.onnx"

# Each test of the client that needs nothing else runs here too, on the module in its place.
globals().update(
    (name, test)
    for name, test in vars(test_python).items()
    if name.startswith("test_") and "client" in test.__code__.co_varnames[:1]
    if test.__code__.co_argcount > 0
)


@pytest.fixture
def client():
    return opserve


@pytest.fixture(scope="module")
def served():
    with Server("--models", EXAMPLES / "models") as server, Client(server.url) as connected:
        yield connected


def outcome(call, verbs):
    try:
        return call(verbs)
    except OpserveError as error:
        return str(error), error.code, error.where, error.status


CALLS = {
    "every tensor": lambda v: v.run_all(Model("tiny"), IMAGE, outputs="*"),
    "a feed": lambda v: v.run(TINY, {"image": IMAGE}),
    "a dump": lambda v: v.compare(Model("tiny"), IMAGE, outputs=DEVICE),
    "a dump's file": lambda v: v.compare(Model("tiny"), IMAGE, outputs=EXAMPLES / "device.npz"),
    "a model's file": lambda v: v.compare(TINY, IMAGE, outputs=DEVICE)["first_mismatch"],
    "files alone": lambda v: v.run(TINY, EXAMPLES / "image.npy"),
    "two models": lambda v: v.compare(FLOAT, PORTED, seed=1)["pairs"],
    "extract": lambda v: v.extract(Model("tiny"), IMAGE, node=1).document,
    "inspect": lambda v: v.inspect(Model("tiny")),
    "diff": lambda v: v.diff(Model("tiny"), IMAGE),
    "shapes": lambda v: v.shapes(Model("tiny")),
    "tolerances": lambda v: v.tolerances("onnx.Exp", np.float32([1, 2])),
    "strings": lambda v: v.run("onnx.Identity", np.array(["é", "", "a\0b"], object)),
    "a sequence": lambda v: list(v.run("onnx.SequenceConstruct", [1.0], [2.0, 3.0])),
    "not finite": lambda v: v.run("LeakyRelu", [-1.0], negative_slope=np.float32("inf")),
    "cases": lambda v: [case.document for case in v.cases("tflite.ADD", seed=2, count=3)],
    "descriptions": lambda v: [v.ops(), v.op("onnx.Add"), v.models()],
    "no such operator": lambda v: v.op("onnx.Ad d"),
    "a wrong input": lambda v: v.run(Model("tiny"), IMAGE.astype(np.float32)),
}


@pytest.mark.parametrize("name", CALLS)
def test_it_answers_as_a_server_does(served, name):
    engine = Engine(models=EXAMPLES / "models")
    assert_equal(outcome(CALLS[name], engine), outcome(CALLS[name], served))


def test_the_module_has_each_method_of_the_client():
    verbs = {name for name in dir(Client) if not name.startswith("_")} - {"close"}
    assert verbs <= set(opserve.__all__) <= set(dir(opserve))


@pytest.mark.parametrize("source", [TINY, str(TINY), TINY.read_bytes()], ids=type)
def test_a_loaded_model(source):
    model = opserve.load(source)
    every = opserve.run_all(model, IMAGE, outputs="*")
    assert opserve.compare(model, model, IMAGE)["match"]
    assert not opserve.compare(model, IMAGE, outputs=EXAMPLES / "device.npz")["match"]
    with pytest.raises(TypeError, match="give its path"):
        Client().run(model, IMAGE)
    del model
    gc.collect()
    assert_equal(every, REFERENCE)


def test_a_case_may_hold_arrays(served):
    x = np.int32([[1, 2], [3, 4]]).T
    case = {"op": "onnx.Neg", "inputs": [{"data": x}]}
    for verbs in opserve, served, opserve:
        assert_array_equal(verbs.run(case), -x, strict=True)


def test_mistakes():
    with pytest.raises(FileNotFoundError):
        opserve.run("absent.onnx")
    with pytest.raises(OpserveError, match="threads"):
        Engine(thread=2)
    with pytest.raises(OpserveError, match="raise the engine's max_work"):
        Engine(max_work=1e3).run("onnx.MatMul", *np.ones((2, 50, 50), "f4"))
    with pytest.raises(OpserveError, match="max_request_memory"):
        opserve.run("onnx.ConstantOfShape", [1 << 39])
    with pytest.raises(OpserveError, match="option `models`"):
        opserve.run(Model("tiny"), IMAGE)
    with pytest.raises(OpserveError, match="twice"):
        opserve.run(TINY, {"image": IMAGE}, EXAMPLES / "image.npy")


@pytest.mark.parametrize("op", ["onnx.Neg", "onnx.Identity", "onnx.Flatten", "tflite.RELU"])
def test_an_input_is_neither_changed_nor_shared(op):
    x = np.full((1, 1 << 18), -1, np.float32)
    y = opserve.run(op, x)
    y[...] = 7
    assert (x == -1).all()


def peak_growth(call):
    """In MiB, of a new process that runs `call` on x, which has 256 MiB."""
    script = f"""if True:
        import numpy as np, opserve, re
        from onnx.parser import parse_model
        peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
        model = opserve.load(parse_model('''<ir_version: 8, opset_import: ["" : 18]>
            g (float[N] x) => (float[N] y) {{ y = Neg(x) }}'''))
        x = np.ones(64 << 20, np.float32)
        before = peak()
        y = {call}
        print((peak() - before) >> 10, y[-1])"""
    growth, last = subprocess.check_output([sys.executable, "-c", script]).split()
    assert float(last) == -1
    return int(growth)


@pytest.mark.parametrize("call", ["opserve.run('onnx.Neg', x)", "opserve.run(model, x)"])
def test_large_arrays_are_not_copied(call):
    assert peak_growth(call) < 256 + 32


def take_minutes():
    x = np.zeros((1, 1, 1024, 1024), np.float32)
    Engine(max_work=1e15).run("onnx.Conv", x, x, pads=[1023] * 4)


def test_ctrl_c_stops_a_call_while_other_threads_run():
    """The timer's thread can send the signal only if the call has let go of the GIL."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        take_minutes()
    signal.signal(signal.SIGINT, before)
    assert opserve.run("onnx.Neg", 1.0) == -1


def test_a_handler_that_returns_lets_the_call_go_on():
    heard = []

    def handle(*_):
        heard.append(opserve.run("onnx.Neg", 1.0))
        if len(heard) == 2:
            raise TimeoutError
        signal.setitimer(signal.ITIMER_REAL, 0.05)

    before = signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(TimeoutError):
        take_minutes()
    signal.signal(signal.SIGALRM, before)
    assert heard == [-1, -1]


def test_threads_share_a_model():
    model = opserve.load(TINY)
    with ThreadPoolExecutor(4) as pool:
        for every in pool.map(lambda _: opserve.run_all(model, IMAGE, outputs="*"), range(40)):
            assert_equal(every, REFERENCE)


def square_in_child(engines):
    assert (engines.pop().run("onnx.MatMul", *np.ones((2, 256, 256), "f4")) == 256).all()
    gc.collect()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_computes_and_closes():
    engines = [Engine(threads=2)]
    square_in_child(list(engines))
    forking = multiprocessing.get_context("fork")
    child = forking.Process(target=square_in_child, args=(engines,), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0
    with forking.Pool(1) as pool:
        assert_array_equal(pool.apply(opserve.run, ("onnx.Neg", [1.0])), [-1])


def test_a_device_is_driven_without_the_command_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", "")
    report = opserve.bisect(
        TINY, IMAGE, runner=lambda model, inputs: opserve.run_all(model, inputs)
    )
    assert report["match"]
