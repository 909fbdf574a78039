"""Twelve operators in NumPy, each of which can make any one of the listed mistakes.

They follow the frameworks' recipes and share no code with opserve.
"""

import math

import numpy as np

f32 = np.float32
TYPES = {"FP32": "f4", "FP16": "f2", "INT8": "i1", "UINT8": "u1", "INT16": "i2", "INT32": "i4"}
NAMES = {np.dtype(code): name for name, code in TYPES.items()}
LEAKY = {"tflite.LEAKY_RELU", "circle.LeakyRelu", "mindspore.LeakyRelu"}
PRELU = {"tflite.PRELU", "mindspore.PReLU"}
ADD = {"tflite.ADD", "mindspore.AddFusion"}
CONV = {"tflite.CONV_2D", "tflite.DEPTHWISE_CONV_2D"}
WEIGHTED = CONV | {"tflite.FULLY_CONNECTED"}
OPS = sorted(LEAKY | PRELU | ADD | WEIGHTED | {"tflite.MUL", "mindspore.Log1p"})
BOUNDS = {"RELU": (0, math.inf), "RELU6": (0, 6), "RELU_N1_TO_1": (-1, 1)}
CHOICES = {
    "multiplier-precision": ["float", "mixed", "double", 16, 24],
    "wrong-axis": [0, 1, 2, 3],
    "attribute-value": ["negated", 0.0, 0.01, 0.1, 0.2, 0.3, *BOUNDS],
    "zero-point-ignored": [0, 1, "output"],
    "layout-transposed": [(0, 3, 1, 2), (0, 2, 3, 1), (1, 0)],
    "tail-unwritten": [4, 8, 16, 32, 64],
    "special-values": ["nan", "infinity", "zero"],
}
ROUNDINGS = ["single-rounding", "float-ties-even", "float-ties-away", "truncation"]


def causes_of(op, datatype):
    """Those that can change this operator's result."""
    causes = ["layout-transposed", "tail-unwritten"]
    causes += ["wrong-axis"] * (op in PRELU) + ["max-formula"] * (op in LEAKY | PRELU)
    causes += ["attribute-value"] * (op in LEAKY) + ["bias-dropped"] * (op in WEIGHTED)
    if op in ADD | WEIGHTED | {"tflite.MUL"}:
        causes += ["attribute-value", "activation-dropped"]
    if datatype.startswith("FP"):
        causes += ["fp16-precision"] * (datatype == "FP32")
        causes += ["flush-to-zero", "special-values"] * (op not in WEIGHTED)
        return causes + ["naive-log1p"] * (op == "mindspore.Log1p")
    causes += [*ROUNDINGS, "multiplier-precision", "no-saturation"]
    causes += ["missing-rescale"] * (op in LEAKY | PRELU | ADD)
    if datatype == "INT16":
        return causes
    causes += ["zero-point-ignored", "sign-reinterpreted"] + ["padding-value"] * (op in CONV)
    causes += ["per-tensor-scale"] * (op in WEIGHTED and datatype == "INT8")
    causes += ["xnnpack"] * (op.startswith("tflite") and op not in PRELU)
    is_plain = op == "tflite.DEPTHWISE_CONV_2D" and datatype == "UINT8"
    return causes + ["optimized"] * (op in WEIGHTED | ADD and not is_plain)


def array(tensor):
    values = [float(x) if isinstance(x, str) else x for x in tensor["data"]]
    return np.array(values, TYPES[tensor["datatype"]]).reshape(tensor["shape"])


def tensor(values, **more):
    data = [x if math.isfinite(x) else str(x) for x in values.ravel().tolist()]
    spelt = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
    data = [spelt[x] if isinstance(x, str) else x for x in data]
    return {"datatype": NAMES[values.dtype], "shape": list(values.shape), "data": data, **more}


def differ(wanted, got, tolerance):
    """Whether any element is out of tolerance."""
    if wanted.dtype.kind != "f":
        return bool((abs(wanted.astype(int) - got) > tolerance.get("ulp", 0)).any())
    bits = np.dtype(f"i{wanted.itemsize}")
    keys = [x.view(bits).astype(int) for x in (wanted, got)]
    a, b = (np.where(k < 0, np.iinfo(bits).min - 1 - k, k) for k in keys)
    with np.errstate(all="ignore"):
        error = abs(wanted.astype(float) - got)
        bound = tolerance.get("atol", 0) + tolerance.get("rtol", 0) * abs(wanted.astype(float))
    near = abs(a - b) <= tolerance["ulp"] if "ulp" in tolerance else error <= bound
    same = (a == b) | (np.isnan(wanted) & np.isnan(got))
    return not (same | (near & np.isfinite(wanted) & np.isfinite(got))).all()


def away(x):
    x = np.asarray(x, float)
    return np.sign(x) * np.floor(abs(x) + 0.5)


class Inapplicable(Exception):
    pass


class Kernel:
    def __init__(self, case, cause=None, choice=None):
        self.op, self.cause, self.choice = case["op"], cause, choice
        self.attributes = case.get("attributes", {})
        self.tensors = [t for t in case["inputs"] if t]
        self.values = [array(t) for t in self.tensors]
        self.output = case.get("outputs", [{}])[0].get("quantization")
        self.dtype = self.values[0].dtype

    def run(self):
        with np.errstate(all="ignore"):
            y = np.asarray(self.floats() if self.dtype.kind == "f" else self.codes())
        if self.cause == "layout-transposed":
            if y.ndim != len(self.choice):
                raise Inapplicable
            return y.transpose(self.choice).reshape(y.shape)
        if self.cause == "tail-unwritten":
            flat = y.flatten()
            flat[y.size - y.size % self.choice :] = 0
            return flat.reshape(y.shape)
        return y

    def slope(self):
        own = self.attributes.get("alpha", self.attributes.get("negative_slope", 0))
        if self.cause != "attribute-value":
            return f32(own)
        if self.choice in BOUNDS:
            raise Inapplicable
        return f32(-own if self.choice == "negated" else self.choice)

    def bounds(self):
        own = self.attributes.get("fused_activation_function")
        own = own or self.attributes.get("activation_type")
        if self.cause == "attribute-value" and self.op not in LEAKY:
            own = self.choice
            if own not in BOUNDS or (own == "RELU_N1_TO_1" and self.op.startswith("mindspore")):
                raise Inapplicable
        return None if self.cause == "activation-dropped" else BOUNDS.get(own)

    def aligned(self, x, slopes):
        axis = 1 if self.op == "mindspore.PReLU" else None
        if self.cause == "wrong-axis":
            axis = self.choice
            if axis >= x.ndim or not x.shape[axis] == slopes.size == max(slopes.shape, default=0):
                raise Inapplicable
            if (
                np.broadcast_shapes(x.shape, slopes.shape * (self.op != "mindspore.PReLU"))
                != x.shape
            ):
                raise Inapplicable
        return slopes if axis is None else slopes.reshape(-1, *[1] * (x.ndim - 1 - axis))

    def sums(self, x, w, padding):
        bias = self.values[2] if len(self.values) > 2 and self.cause != "bias-dropped" else 0
        if self.op not in CONV:
            y = x.reshape(-1, w.shape[1]) @ w.T + bias
            return y.reshape(*x.shape[:-1], -1) if self.attributes.get("keep_num_dims") else y
        steps = [self.attributes.get(f"stride_{a}", 1) for a in "hw"]
        gaps = [self.attributes.get(f"dilation_{a}_factor", 1) for a in "hw"]
        spans = [(w.shape[1 + i] - 1) * gaps[i] + 1 for i in (0, 1)]
        if self.attributes.get("padding", "SAME") == "SAME":
            sizes = zip(x.shape[1:3], steps, spans, strict=True)
            extra = [max((-(-n // step) - 1) * step + span - n, 0) for n, step, span in sizes]
            pads = [(0, 0), *((e // 2, e - e // 2) for e in extra), (0, 0)]
            x = np.pad(x, pads, constant_values=padding)
        windows = np.lib.stride_tricks.sliding_window_view(x, spans, (1, 2))
        windows = windows[:, :: steps[0], :: steps[1], :, :: gaps[0], :: gaps[1]]
        if self.op == "tflite.CONV_2D" and w.shape[3] != x.shape[3]:
            raise Inapplicable
        if self.op == "tflite.CONV_2D":
            return np.einsum("nyxcij,oijc->nyxo", windows, w) + bias
        windows = windows.repeat(w.shape[3] // x.shape[3], axis=3)
        return np.einsum("nyxcij,ijc->nyxc", windows, w[0]) + bias

    def stored(self, x):
        if self.cause == "fp16-precision":
            return x.astype("f2").astype(x.dtype)
        if self.cause == "flush-to-zero":
            return np.where(abs(x) < np.finfo(x.dtype).tiny, np.copysign(0, x), x).astype(x.dtype)
        return x

    def floats(self):
        self.values = [self.stored(x) for x in self.values]
        x, others = self.values[0], self.values[1:2]
        if self.op in LEAKY | PRELU:
            others = [self.aligned(x, *others)] if others else []
            slope = others[0] if others else self.slope().astype(self.dtype)
            slope = self.stored(slope) if self.cause == "fp16-precision" else slope
            keeps = x > 0 if self.op in ("tflite.LEAKY_RELU", "circle.LeakyRelu") else ~(x < 0)
            y = np.maximum(x, x * slope) if self.cause == "max-formula" else None
            y = np.where(keeps, x, x * slope) if y is None else y
        elif self.op == "mindspore.Log1p":
            naive = np.log((x + self.dtype.type(1)).astype(float))
            y = naive if self.cause == "naive-log1p" else np.log1p(x.astype(float))
        elif self.op in WEIGHTED:
            y = self.clamped(self.sums(x.astype(float), others[0].astype(float), 0))
        else:
            y = self.clamped(x * others[0] if self.op == "tflite.MUL" else x + others[0])
        y = self.stored(np.asarray(y).astype(self.dtype))
        if self.cause == "special-values":
            test = {"nan": np.isnan, "infinity": np.isinf, "zero": lambda v: v == 0}[self.choice]
            y = np.where(test(x), self.dtype.type(7), y)
        return y

    def clamped(self, y):
        low, high = self.bounds() or (-math.inf, math.inf)
        if self.op.startswith("mindspore"):
            return np.minimum(np.where(y > 0, y, 0), high) if low == 0 else y
        largest = float(np.finfo(f32).max)
        low, high = max(low, -largest), min(high, largest)
        return np.where(y < low, low, np.where(y > high, high, y))

    def scale(self, index):
        scales = np.asarray(self.tensors[index]["quantization"]["scale"], f32)
        return scales.ravel()[0] if self.cause == "per-tensor-scale" else scales

    def zero(self, index):
        if self.cause == "zero-point-ignored" and self.choice == index:
            return 0
        own = self.output if index == "output" else self.tensors[index]["quantization"]
        return int(np.ravel(own["zero_point"])[0])

    def centred(self, index):
        codes = self.values[index]
        if self.cause == "sign-reinterpreted" and index == 0:
            codes = codes.view("u1" if codes.dtype.kind == "i" else "i1")
        return codes.astype(np.int64) - self.zero(index)

    def ratio(self, a, b, c, way):
        if self.cause == "multiplier-precision" and isinstance(self.choice, str):
            way = self.choice
        a, b, c = (np.asarray(v, f32) for v in (a, b, c))
        product = a.astype(float) * b.astype(float) if way == "double" else a * b
        return (product / c).astype(float) if way == "float" else product.astype(float) / float(c)

    def split(self, m):
        fraction, e = np.frexp(m)
        big, e = away(fraction * 2**31).astype(np.int64), e.astype(np.int64)
        big, e = np.where(big == 2**31, 2**30, big), e + (big == 2**31)
        if self.cause == "multiplier-precision" and isinstance(self.choice, int):
            big = (big + (1 << self.choice - 1)) >> self.choice << self.choice
        return np.where(e < -31, 0, big), np.where(e < -31, 0, e)

    def rescale(self, x, m, ties_up=False):
        rounding = {"float-ties-even": np.rint, "float-ties-away": away, "truncation": np.trunc}
        if self.cause in rounding:
            product = np.asarray(x).astype(f32) * np.asarray(m).astype(f32)
            return rounding[self.cause](product).astype(np.int64)
        big, e = self.split(m)
        if self.cause == "single-rounding":
            return (x * big + (1 << 30 - e)) >> 31 - e
        left, right = np.maximum(e, 0), np.maximum(-e, 0)
        high = ((x << left) * big + 2**30) >> 31
        half = (1 << right) >> 1
        return np.where(
            ties_up, (high + half) >> right, np.sign(high) * (abs(high) + half >> right)
        )

    def leaky_codes(self, x, s, out):
        if self.op in PRELU:
            slopes = self.aligned(x, self.centred(1))
            below = self.rescale(x * slopes, self.ratio(s, self.scale(1), out, "float"))
        elif self.cause == "xnnpack":
            if abs(s / out * self.slope()) < 2**-8 or not 2**-8 <= s / out <= 128:
                raise Inapplicable
            steps = np.rint(256 * np.where(x >= 0, s / out, s / out * self.slope()))
            return (x * steps.astype(np.int64) + 128) >> 8
        else:
            below = self.rescale(x, self.ratio(s, self.slope(), out, "float"))
        above = self.rescale(x, self.ratio(s, 1, out, "float"))
        above = x if self.cause == "missing-rescale" else above
        if self.cause == "max-formula":
            return np.maximum(above, below)
        return np.where(x >= 0, above, below)

    def optimized_term(self, x, m, size):
        """ADD's vector loop, over runs of `size`."""
        big, e = self.split(m)
        signed = self.dtype.kind == "i"
        fast = (
            ((x << 20 + e) * big + 2**30) >> 31 if signed else ((x << 20) * big + 2**30) >> 31 >> -e
        )
        in_block = np.arange(x.size).reshape(x.shape) % size < size - size % (16 if signed else 8)
        return np.where(in_block, fast, self.rescale(x << 20, m))

    def sum_codes(self, a, b, out):
        scales, shift = [self.scale(0), self.scale(1)], 15 if self.dtype.itemsize == 2 else 20
        if self.cause == "missing-rescale":
            return a + b
        if self.cause == "xnnpack":
            k = 20 - math.floor(math.log2(max(scales) / out))
            p, q = (int(np.rint(s / out * f32(2**k))) for s in scales)
            return (a * p + b * q + (1 << k - 1)) >> k
        twice = 2 * max(scales)
        ratios = [self.ratio(s, 1, twice, "double") for s in scales]
        run = b.size
        if self.cause == "optimized" and a.shape != b.shape:
            if not a.shape[-1:] == b.shape[-1:] == (run,) or a.ndim < b.ndim:
                raise Inapplicable
            b = np.broadcast_to(b, a.shape)
        terms = [
            self.optimized_term(x, m, run)
            if self.cause == "optimized"
            else self.rescale(x << shift, m)
            for x, m in zip((a, b), ratios, strict=True)
        ]
        return self.rescale(sum(terms), self.ratio(twice, 1, out * f32(2**shift), "double"))

    def product_codes(self, x, s, out):
        if self.op == "tflite.MUL":
            v, way = x * self.centred(1), "float"
        else:
            v = self.sums(x, self.centred(1), -self.zero(0) * (self.cause == "padding-value"))
            per_channel = np.size(self.tensors[1]["quantization"]["scale"]) > 1
            is_double = self.dtype.kind == "i" and (self.op in CONV or per_channel)
            way = "double" if is_double else "mixed"
        if self.cause == "xnnpack":
            return np.rint(v.astype(f32) * (s * self.scale(1) / out)).astype(np.int64)
        ties_up = self.cause == "optimized"
        if ties_up and self.op == "tflite.DEPTHWISE_CONV_2D":
            ties_up = np.arange(v.shape[3]) < v.shape[3] // 8 * 8
        return self.rescale(v, self.ratio(s, self.scale(1), out, way), ties_up)

    def codes(self):
        x, s, out = self.centred(0), self.scale(0), f32(self.output["scale"])
        if self.op in LEAKY | PRELU:
            y = self.leaky_codes(x, s, out)
        elif self.op in ADD:
            y = self.sum_codes(x, self.centred(1), out)
        else:
            y = self.product_codes(x, s, out)
        y, limits = np.asarray(y + self.zero("output")), np.iinfo(self.dtype)
        if self.cause == "no-saturation":
            return y.astype(self.dtype)
        bounds = f32(self.bounds() or (-math.inf, math.inf)) / out
        low, high = self.zero("output") + (np.rint if self.cause == "xnnpack" else away)(bounds)
        return np.clip(y, max(low, limits.min), min(high, limits.max)).astype(self.dtype)
