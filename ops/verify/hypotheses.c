#include <string.h>

#include "ops/verify/diagnose.h"
#include "ops/verify/hypothesis.h"

/* A whole implementation comes before one of its habits, and a pattern comes last. */
const hypothesis hypotheses[] = {
    {"tail-unwritten", try_tail_unwritten, TAIL_WIDTHS},
    {"layout-transposed", try_layout_transposed, 3},
    {"wrong-axis", try_wrong_axis, MAX_RANK},
    {"xnnpack", try_xnnpack, 1},
    {"optimized", try_optimized, 1},
    {"single-rounding", try_single_rounding, 1},
    {"float-ties-even", try_float_ties_even, 1},
    {"float-ties-away", try_float_ties_away, 1},
    {"truncation", try_truncation, 1},
    {"multiplier-precision", try_multiplier_precision, 5},
    {"activation-dropped", try_activation_dropped, 1},
    {"bias-dropped", try_bias_dropped, 1},
    {"per-tensor-scale", try_per_tensor_scale, 1},
    {"padding-value", try_padding_value, 1},
    {"missing-rescale", try_missing_rescale, 1},
    {"max-formula", try_max_formula, 1},
    {"no-saturation", try_no_saturation, 1},
    {"sign-reinterpreted", try_sign_reinterpreted, 1},
    {"zero-point-ignored", try_zero_point_ignored, ZERO_POINT_CHOICES},
    {"attribute-value", try_attribute_value, LISTED_SLOPES + MAX_ACTIVATIONS},
    {"flush-to-zero", try_flush_to_zero, 1},
    {"naive-log1p", try_naive_log1p, 1},
    {"fp16-precision", try_fp16_precision, 1},
    {"special-values"},
    {"reference", try_reference, 1, .is_extra = true},
    {"litert", try_litert, 1, .is_extra = true},
    {"micro", try_micro, 1, .is_extra = true},
    {"plain-relu", try_plain_relu, 1, .is_extra = true},
    {"other-rounding", try_other_rounding, OTHER_ROUNDINGS, .is_extra = true},
    {"multiplier-width", try_multiplier_width, 3, .is_extra = true},
    {"other-slope", try_measured_slope, SLOPE_DIGITS, .is_extra = true},
};

const size_t hypothesis_count = COUNT_OF(hypotheses);
_Static_assert(COUNT_OF(hypotheses) <= MAX_HYPOTHESES, "a mistake_set has a word for each");
_Static_assert(LISTED_SLOPES + MAX_ACTIVATIONS <= 32, "that word has a bit for each choice");

bool trial_means(const trial *t, const char *meaning)
{
    return strcmp(t->run->node.def->meaning, meaning) == 0;
}
