#include "ops/dialects/mindspore/shared/mindspore.h"

typedef struct {
    float negative_slope;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return mindspore_leaky_plan(ctx, node, plan, ((const attrs *)node->attrs)->negative_slope);
}

const op_def mindspore_leaky_relu[] = {
    {
        .name = "LeakyRelu",
        .summary = "negative_slope * x where x < 0, otherwise x.",
        .notes =
            "The slope is an FP32 number, rounded to FP16 for FP16 tensors. opserve's own "
            "rules, where MindSpore has none or several: zeros pass through with their sign; "
            "integers take the exact product (INT8: rounded to FP32), round halves away from "
            "zero and saturate. INT8 with quantization follows the source of Lite's kernel. Known "
            "defect, followed: it tests the stored code and leaves the input's zero point unscaled "
            "by the slope, so it is a true leaky ReLU only at zero point 0. A build that fuses its "
            "multiply and add, as Lite 2.0.0 for x86-64 does, is one step away at rare near-ties.",
        .verified = MINDSPORE_BOTH_RUN " The rule for plain integers has no counterpart to run.",
        .meaning = "leaky_relu",
        .inputs = PORTS({"x"}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T] = {.accepted = MINDSPORE_NUMERIC, .may_be_quantized = ON_I8},
        .attrs = ATTRS(attrs, {ATTR(attrs, negative_slope, ATTR_F32), .fallback = "0",
                               .doc = "May be negative or above 1.", .role = ROLE_SLOPE,
                               .samples = "0.5|0.25|0.15|0.03|1.7|-0.6"}),
        .infer = infer_like_input,
        .prepare = prepare,
    },
    {0},
};
