#include "ops/dialects/microsoft/shared/gelu.h"
#include "ops/families/plain_kernel.h"
#include "ops/kernels/arithmetic.h"

enum { X };

typedef struct {
    float alpha;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    if (a->alpha == 1)
        return kernel_plan(ctx, node, plan, KERNEL(ctx->isa, swish));
    const row_kernel *multiply = KERNEL(ctx->isa, multiply);
    const real_args none = {0};
    pipeline p;
    pipeline_start(&p, ctx, node);
    const pipe_value x = pipeline_cast(&p, X, DT_F32),
                     alpha = pipeline_constant(&p, "alpha", DT_F32, &a->alpha);
    const pipe_value scaled = pipeline_kernel(&p, "scaled", multiply, none, VALUES(x, alpha));
    const pipe_value gate =
        pipeline_kernel(&p, "gate", KERNEL(ctx->isa, sigmoid), none, VALUES(scaled));
    pipeline_elementwise(&p, "X * gate", &(elementwise_spec){.kernel = multiply}, VALUES(x, gate),
                         pipeline_output(&p, 0));
    return pipeline_finish(&p, plan);
}

const op_def microsoft_quick_gelu[] = {
    {
        .name = "QuickGelu",
        .summary = "X * sigmoid(alpha * X).",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quick_gelu",
        .inputs = PORTS({"X"}),
        .outputs = PORTS({"Y"}),
        .types[TYPE_T] = {ON_F32 | ON_F16},
        .attrs = ATTRS(attrs, {ATTR(attrs, alpha, ATTR_F32), .fallback = "1.702",
                               .samples = "1.702|1|0.5", .doc = "With 1, this is SiLU."}),
        .tolerance = GELU_TOLERANCE,
        .infer = infer_gelu,
        .prepare = prepare,
        .propose = propose_gelu,
    },
    {0},
};
