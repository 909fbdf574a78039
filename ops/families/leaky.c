#include "ops/families/leaky.h"

#include "ops/families/formula.h"
#include "ops/kernels/leaky.h"

static bool takes_maximum(const op_node *node)
{
    return (node->arithmetic.faults & FAULT_MAX_FORMULA) && dtype_in(node->in[0].dtype, ON_FLOATS);
}

bool leaky_plan(op_ctx *ctx, const op_node *node, op_plan *plan, double slope, zero_rule zero)
{
    const row_kernel *kernel = takes_maximum(node)   ? KERNEL(ctx->isa, leaky_by_maximum)
                               : zero == ZERO_PASSES ? KERNEL(ctx->isa, leaky_below_zero)
                                                     : KERNEL(ctx->isa, leaky_from_zero);
    real_args args = {.alpha = slope};
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.kernel = kernel, ARGS(args)});
}

bool prelu_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const shape *slope_shape)
{
    elementwise_spec spec = {
        .kernel =
            takes_maximum(node) ? KERNEL(ctx->isa, prelu_by_maximum) : KERNEL(ctx->isa, prelu),
        .operands = {{&node->in[0]}, {&node->in[1], slope_shape}},
    };
    return elementwise_plan(ctx, node, plan, &spec);
}

typedef struct {
    int32_t zero_point;
    rescaler positive;
    const rescaler *negative;
    const int64_t *slope_zero_points; /* NULL if the slope is part of `negative` */
    size_t channels;
    code_range range;
    unsigned faults;
} two_slopes;

static int32_t positive_side(const two_slopes *p, int32_t x, op_trace *trace)
{
    return p->faults & FAULT_MISSING_RESCALE ? x : rescale(&p->positive, x, "positive", trace);
}

static int32_t negative_side(const two_slopes *p, int32_t x, const int32_t *codes, size_t position,
                             op_trace *trace)
{
    size_t channel = p->channels > 1 ? position % p->channels : 0;
    if (p->slope_zero_points) {
        int32_t slope =
            code_centred(codes[1], (int32_t)p->slope_zero_points[channel], "alpha", trace);
        x = saturate_i32((int64_t)x * slope);
        trace_integer(trace, "product", x, "the centred input times the centred alpha");
    }
    return rescale(&p->negative[channel], x, "negative", trace);
}

static int32_t two_slopes_formula(const void *args, const int32_t *codes, size_t position,
                                  op_trace *trace)
{
    const two_slopes *p = args;
    int32_t x = code_centred(codes[0], p->zero_point, "input", trace);
    bool positive = p->faults & FAULT_MAX_FORMULA
                        ? positive_side(p, x, NULL) > negative_side(p, x, codes, position, NULL)
                        : x >= 0;
    int32_t y = positive ? positive_side(p, x, trace) : negative_side(p, x, codes, position, trace);
    return code_from(&p->range, y, trace);
}

static bool plan_slopes(op_ctx *ctx, const op_node *node, op_plan *plan, rescaler positive,
                        const rescaler *negative, const quantization *slopes)
{
    two_slopes args = {tensor_zero_point(&node->in[0]),
                       positive,
                       negative,
                       slopes->zero_points,
                       slopes->count,
                       output_range(node),
                       node->arithmetic.faults};
    return negative && formula_plan(ctx, node, plan,
                                    &(elementwise_spec){.formula = two_slopes_formula,
                                                        .position_matters = args.channels > 1,
                                                        ARGS(args)});
}

bool two_slopes_plan(op_ctx *ctx, const op_node *node, op_plan *plan, rescaler positive,
                     rescaler negative)
{
    return plan_slopes(ctx, node, plan, positive, ctx_copy(ctx, &negative, sizeof negative),
                       &(quantization){0});
}

bool code_slopes_plan(op_ctx *ctx, const op_node *node, op_plan *plan, rescaler positive,
                      const rescaler *negative)
{
    return plan_slopes(ctx, node, plan, positive, negative, &node->in[1].quant);
}
