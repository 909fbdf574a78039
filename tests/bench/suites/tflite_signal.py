import numpy as np
from kernels import kernel_row, tensor
from measure import timed, wanted

TITLE = "TFLite Micro's Signal library"
METHOD = (
    "One thread executes a prepared plan, against TFLite Micro's Python package. The inputs are "
    "far longer than a device's, so that the cost of calling from Python does not count."
)
ENVIRONMENT = "micro"
RANDOM = np.random.default_rng(1)
LENGTH = 16000
BANDS = 2000


def numbers(dtype, high, *shape):
    return tensor(RANDOM.integers(0, high, shape or LENGTH).astype(dtype))


def node(op, inputs, *outputs, **attributes):
    described = [{"datatype": datatype, "shape": shape} for datatype, shape in outputs]
    return {"op": f"tflite.Signal{op}", "inputs": inputs, "outputs": described} | {
        "attributes": attributes
    }


def transform(op, dtype, datatype):
    given, made = (512, 514) if op == "Rfft" else (514, 512)
    return node(op, [numbers(dtype, 1000, 16, given)], (datatype, [16, made]), fft_length=512)


def filter_bank():
    starts = tensor(np.arange(BANDS + 1, dtype=np.int16) * 7)
    inputs = [numbers(np.uint32, 2**30), numbers(np.int16, 4096), numbers(np.int16, 4096)]
    inputs += [starts, starts, tensor(np.full(BANDS + 1, 7, np.int16))]
    return node("FilterBank", inputs, ("UINT64", [BANDS]), num_channels=BANDS)


def spectral_subtraction():
    smoothing = {"smoothing": 409, "one_minus_smoothing": 15975, "smoothing_bits": 10}
    smoothing |= {"alternate_smoothing": 983, "alternate_one_minus_smoothing": 15401}
    limits = {"min_signal_remaining": 819, "spectral_subtraction_bits": 14, "clamping": False}
    outputs = [("UINT32", [LENGTH])] * 2
    inputs = [numbers(np.uint32, 2**20)]
    op = "FilterBankSpectralSubtraction"
    return node(op, inputs, *outputs, num_channels=LENGTH, **smoothing, **limits)


ROW = [LENGTH]
LAYERS = {
    "SignalRfft INT16, 16 rows of 512": lambda: transform("Rfft", np.int16, "INT16"),
    "SignalRfft FP32, 16 rows of 512": lambda: transform("Rfft", np.float32, "FP32"),
    "SignalIrfft INT32, 16 rows of 512": lambda: transform("Irfft", np.int32, "INT32"),
    "SignalWindow": lambda: node(
        "Window",
        [numbers(np.int16, 9000, 40, 400), numbers(np.int16, 4096, 400)],
        ("INT16", [40, 400]),
        shift=12,
    ),
    "SignalFftAutoScale": lambda: node(
        "FftAutoScale", [numbers(np.int16, 3000)], ("INT16", ROW), ("INT32", [])
    ),
    "SignalEnergy": lambda: node(
        "Energy",
        [numbers(np.int16, 9000, 2 * LENGTH)],
        ("UINT32", ROW),
        start_index=0,
        end_index=LENGTH,
    ),
    "SignalFilterBank": filter_bank,
    "SignalFilterBankSquareRoot": lambda: node(
        "FilterBankSquareRoot",
        [numbers(np.uint64, 2**44), tensor(np.array(2, np.int32))],
        ("UINT32", ROW),
    ),
    "SignalFilterBankSpectralSubtraction": spectral_subtraction,
    "SignalPCAN": lambda: node(
        "PCAN",
        [numbers(np.uint32, 2**20), numbers(np.uint32, 2**20), numbers(np.int16, 300, 125)],
        ("UINT32", ROW),
        snr_shift=6,
    ),
    "SignalFilterBankLog": lambda: node(
        "FilterBankLog",
        [numbers(np.uint32, 2**24)],
        ("INT16", ROW),
        input_correction_bits=3,
        output_scale=64,
    ),
    "SignalDelay": lambda: node(
        "Delay", [numbers(np.int16, 9000)], ("INT16", ROW), delay_length=200
    ),
    "SignalFramer": lambda: node(
        "Framer",
        [numbers(np.int16, 9000)],
        ("INT16", [100, 400]),
        ("BOOL", []),
        frame_size=400,
        frame_step=160,
        prefill=True,
    ),
    "SignalOverlapAdd": lambda: node(
        "OverlapAdd", [numbers(np.int16, 9000, 100, 400)], ("INT16", ROW), frame_step=160
    ),
}


def micro_peer(case):
    from runners import micro, tflite_model

    content = tflite_model.build(micro.schema_py_generated, case)
    interpreter = micro.runtime.Interpreter.from_bytes(content, arena_size=micro.ARENA_BYTES)
    interpreter.set_input(case["inputs"][0]["data"], 0)
    interpreter.invoke()
    return timed(interpreter.invoke), np.array(interpreter.get_output(0)), "TFLite Micro"


def rows():
    for name, make in LAYERS.items():
        if wanted(name):
            case = make()
            yield kernel_row(name, case, micro_peer(case), target=0.5)
