#include "ops/core/half.h"
#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/families/leaky.h"

typedef struct {
    float negative_slope;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    float slope = ((const attrs *)node->attrs)->negative_slope;
    if (node->in[0].dtype == DT_F16)
        slope = f16_to_f32(f16_from_f32(slope));
    return leaky_plan(ctx, node, plan, slope, ZERO_PASSES);
}

const op_def mindspore_leaky_relu[] = {
    {
        .name = "LeakyRelu",
        .summary = "negative_slope * x where x < 0, otherwise x.",
        .notes = "The slope is an FP32 number, rounded to FP16 for FP16 tensors. opserve's own "
                 "rules, where MindSpore has none or several: zeros pass through with their sign; "
                 "integers take the exact product (INT8: rounded to FP32), round halves away from "
                 "zero and saturate.",
        .verified = MINDSPORE_SOURCE_READ,
        .meaning = "leaky_relu",
        .inputs = PORTS({"x"}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T] = {.accepted = MINDSPORE_NUMERIC},
        .attrs = ATTRS(attrs, {ATTR(attrs, negative_slope, ATTR_F32), .fallback = "0",
                               .doc = "May be negative or above 1.", .role = ROLE_SLOPE,
                               .samples = "0.5|0.25|0.15|0.03|1.7|-0.6"}),
        .infer = infer_like_input,
        .prepare = prepare,
    },
    {0},
};
