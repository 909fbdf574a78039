#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/math64.h"
#include "ops/kernels/transcendental.h"

typedef struct {
    float base, scale, shift;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    if (a->base <= 0 && a->base != -1)
        return fail_attribute(ctx, "base", "base is %g; give a number above 0, or -1 for e",
                              (double)a->base);
    double log_base = a->base == -1 ? 1 : log_f64(a->base);
    real_args exponent = {.alpha = log_base * a->scale, .beta = log_base * a->shift};
    bool is_plain = exponent.alpha == 1 && exponent.beta == 0;
    elementwise_spec spec = {.kernel = is_plain ? KERNEL(ctx->isa, exponential)
                                                : KERNEL(ctx->isa, affine_exponential),
                             ARGS(exponent)};
    return elementwise_plan(ctx, node, plan, &spec);
}

const op_def mindspore_exp_fusion[] = {
    {
        .name = "ExpFusion",
        .summary = "base^(scale * x + shift).",
        .notes = "opserve follows the formula. Known defects, not followed: with a shift, Lite's "
                 "FP32 kernel gives e^x * base^shift, dropping the scale; with scale 1 it gives "
                 "e^x whatever the base; and it holds the exponent within about +-88, so it "
                 "neither overflows nor keeps NaN.",
        .verified = MINDSPORE_LITE_RUN,
        .meaning = "exp",
        MINDSPORE_UNARY(ON_F16 | ON_F32),
        .attrs = ATTRS(attrs,
                       {ATTR(attrs, base, ATTR_F32), .fallback = "-1",
                        .doc = "Above 0, or -1 for e.", .samples = "-1|-1|2|10|0.5"},
                       {ATTR(attrs, scale, ATTR_F32), .fallback = "1", .doc = "Multiplies x.",
                        .samples = "1|1|0.5|-1.3"},
                       {ATTR(attrs, shift, ATTR_F32), .fallback = "0",
                        .doc = "Is added to the exponent.", .samples = "0|0|0|1|-0.4"}),
        .tolerance = WITHIN_ULPS(2),
        .prepare = prepare,
    },
    {0},
};
