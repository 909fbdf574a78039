#include <math.h>

#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/logic.h"

typedef struct {
    bool detect_negative, detect_positive;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    /* Nothing equals NaN. */
    return kernel_plan_with(
        ctx, node, plan, KERNEL(ctx->isa, is_either),
        (real_args){a->detect_negative ? -INFINITY : NAN, a->detect_positive ? INFINITY : NAN});
}

const op_def onnx_is_inf[] = ONNX_VERSIONS(
    (SINCE(10, ON_F32 | ON_F64), SINCE(20, ON_FLOATS)), .name = "IsInf",
    .summary = "Whether X is an infinity of a sign that is asked for.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "is_inf", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y", TYPE_U}), .types[TYPE_U] = {ON_BOOL},
    .attrs = ATTRS(attrs,
                   {ATTR(attrs, detect_negative, ATTR_BOOL), .fallback = "1",
                    .doc = "Whether -Infinity counts."},
                   {ATTR(attrs, detect_positive, ATTR_BOOL), .fallback = "1",
                    .doc = "Whether +Infinity counts."}),
    .infer = infer_like_input, .prepare = prepare);
