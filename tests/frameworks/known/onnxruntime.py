"""Where the onnxruntime arithmetics keep the reference's NaN, infinities and signed zeros."""

from dataclasses import replace

from . import EXPLANATIONS, covered_by, explains, folded
from .onnx_elementwise import both_zero, undefined_cast

# These excuse the reference. The arithmetics must reproduce what they describe.
FOLLOWED = {
    "negative_same_padding",
    "saturated_pairs",
    "sign_of_a_16_bit_nan",
}


@explains("onnxruntime onnxruntime-microsoft")
def as_for_the_reference(d):
    """A difference that is explained between onnxruntime and the reference too."""
    framework = "microsoft" if d.framework.endswith("microsoft") else "onnx"
    covered, same = False, replace(d, framework=framework)
    for frameworks, ops, is_for_misfits, predicate in EXPLANATIONS:
        applies = framework in frameworks and (not ops or folded(d.case["op"]) in ops)
        if applies and not is_for_misfits and predicate.__name__ not in FOLLOWED:
            covered = covered | covered_by(predicate, same)
    return covered


@explains("onnxruntime", "Relu")
def minus_zero_on_arm(d):
    """Arm's maximum of -0 and +0 is +0."""
    return (d.arithmetic == "onnxruntime-arm64") & both_zero(d)


explains("onnxruntime", "CastLike")(undefined_cast)
