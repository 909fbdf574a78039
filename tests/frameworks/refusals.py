"""Holds opserve's refusals against a framework: `unsupported` means that it has the kernel.

Frameworks check little and misread much, so running proves nothing. One has a kernel if it gives
the right result for positive numbers, and for negative ones where the case can hold them.
"""

import itertools
import json
from dataclasses import replace

import numpy as np
import program
from restating import Example, Form
from runners import Refusal
from tensors import DTYPES, datatypes

PLAIN = [Form(datatype) for datatype in DTYPES if datatype not in ("COMPLEX64", "BYTES")]
INT8, UINT8, INT16, INT32 = Form("INT8", 0), Form("UINT8", 128), Form("INT16", 0), Form("INT32", 0)
COMMON = [Form("FP32"), Form("FP16"), INT8, UINT8, INT16, INT32]
SHIFTED = [Form("INT8", 3), Form("INT16", 300)]
PER_CHANNEL = [replace(form, per_channel=True) for form in (INT8, UINT8, INT16)]
LISTS = [Form(datatype) for datatype in ("BOOL", "INT8", "INT16", "INT32", "INT64")]


def with_biases(example, forms):
    """With each bias that a converter could write."""
    main = forms[example.main]
    if not example.has_filter or main.zero_point is None:
        return [forms]
    widths = ["INT32", "INT64"] if main.datatype == "INT16" else ["INT32"]
    return [[*forms[:-1], Form(width, 0, forms[1].per_channel)] for width in widths]


def signatures(example):
    """Pairs of the inputs' forms and the output's."""
    keeps_form = example.output_form == example.forms[example.main]
    is_layer = example.has_filter or example.name == "BATCH_MATMUL"
    triples = [
        (form, form, replace(form, per_channel=False) if keeps_form else example.output_form)
        for form in PLAIN + COMMON + SHIFTED + PER_CHANNEL
    ]
    triples += [(form, form, output) for form, output in itertools.product(COMMON, repeat=2)]
    triples += [(Form("FP32"), Form("FP32"), output) for output in PER_CHANNEL]
    if len(example.forms) - len(example.lists) > 1:
        for form, second in itertools.product(COMMON + SHIFTED, COMMON + SHIFTED + PER_CHANNEL):
            varies_output = is_layer and second == INT8
            triples += [(form, second, output) for output in (COMMON if varies_output else [form])]
    for form, second, output in triples:
        forms = [
            own if i in example.lists else second if i == 1 else form
            for i, own in enumerate(example.forms)
        ]
        yield from ((tuple(each), output) for each in with_biases(example, forms))
    for form in LISTS:
        forms = (form if i in example.lists else own for i, own in enumerate(example.forms))
        yield tuple(forms), example.output_form


def without_quantization(case):
    def bare(tensors):
        return [{key: t[key] for key in t if key != "quantization"} for t in tensors]

    return case | {"inputs": bare(case["inputs"]), "outputs": bare(case["outputs"])}


class Prober:
    def __init__(self, run, op):
        self.run = run
        description = json.loads(program.output_of("ops", op, "--json"))
        self.positive, self.signed, self.binary = (
            Example(description, np.array(numbers, float))
            for numbers in ([1, 2, 3, 3, 1], [-3, 2, -1, -2, 3], [1, 1, 0, 0, 0, 1, 0])
        )

    def examples_for(self, forms):
        plain = {form.datatype[0] for form in forms if form.zero_point is None}
        if Form("BOOL") in (forms[self.positive.main], self.positive.forms[0]):
            return [self.binary]
        has_signs = "U" not in plain and np.isfinite(self.signed.result).all()
        return [self.positive, self.signed] if has_signs else [self.positive]

    def has_kernel(self, forms, output, arithmetic):
        for example in self.examples_for(forms):
            case = example.restated(forms, output, arithmetic)
            answer = self.run(case)
            if isinstance(answer, Refusal) or not example.is_result(answer.outputs[0], case):
                return False
        return True

    def ignores_quantization(self, case, answer):
        """Then the operator has no use for it, which is what the code `quantization` says."""
        bare = without_quantization(case)
        again = self.run(bare)
        is_same = not isinstance(again, Refusal) and np.array_equal(again.outputs, answer.outputs)
        return bare != case and is_same

    def verdicts(self, arithmetic, speaks_for):
        """Each case that opserve refuses, with its error, the framework's answer, and whether the
        framework has the kernel."""
        for forms, output in dict.fromkeys(signatures(self.positive)):
            case = self.examples_for(forms)[0].restated(forms, output, arithmetic)
            if not speaks_for(case) or "code" not in (error := program.run(case)):
                continue
            answer = self.run(case)
            has_kernel = (
                not isinstance(answer, Refusal)
                and self.has_kernel(forms, output, arithmetic)
                and not (
                    error["code"] == "quantization" and self.ignores_quantization(case, answer)
                )
            )
            yield case, error, answer, has_kernel


def check(runner, run, op, arithmetic):
    """The cases whose code the framework bears out, with that error; and those it contradicts."""
    with np.errstate(all="ignore"):
        speaks_for = getattr(runner, "speaks_for", lambda _: True)
        verdicts = list(Prober(run, op).verdicts(arithmetic, speaks_for))
    ran = {datatypes(case) for case, _, answer, _ in verdicts if not isinstance(answer, Refusal)}
    right, wrong = [], []
    for case, error, answer, has_kernel in verdicts:
        is_unsupported = error["code"] == "unsupported"
        # A mindspore operator is in two packages, so one's refusal proves nothing.
        is_refused = datatypes(case) not in ran and runner.DIALECT == "tflite"
        if has_kernel != is_unsupported and (has_kernel or is_refused):
            theirs = "the framework has the kernel" if has_kernel else answer.reason
            note = f"{' '.join(datatypes(case))}: {error['code']} ({error['error']}), but {theirs}"
            wrong.append(case | {"note": note})
        elif has_kernel or is_refused:
            source = answer.source if has_kernel else f"refused by {runner.SOURCE}"
            right.append(case | {"source": source, "error": {"code": error["code"]}})
    return right, wrong
