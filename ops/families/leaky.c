#include "ops/families/leaky.h"

#include "ops/kernels/leaky.h"
#include "ops/quant/codes.h"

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
    rescaler positive, negative;
    code_range range;
    unsigned faults;
} two_slopes;

static int32_t positive_side(const two_slopes *p, int32_t x, op_trace *trace)
{
    return p->faults & FAULT_MISSING_RESCALE ? x : rescale(&p->positive, x, "positive", trace);
}

static int32_t two_slopes_formula(const void *args, const int32_t *codes, size_t position,
                                  op_trace *trace)
{
    const two_slopes *p = args;
    int32_t x = code_centred(codes[0], p->zero_point, "input", trace);
    bool positive = p->faults & FAULT_MAX_FORMULA
                        ? positive_side(p, x, NULL) > rescale(&p->negative, x, "negative", NULL)
                        : x >= 0;
    int32_t y = positive ? positive_side(p, x, trace) : rescale(&p->negative, x, "negative", trace);
    return code_from(&p->range, y, trace);
}

bool two_slopes_plan(op_ctx *ctx, const op_node *node, op_plan *plan, rescaler positive,
                     rescaler negative)
{
    two_slopes args = {tensor_zero_point(&node->in[0]), positive, negative, output_range(node),
                       node->arithmetic.faults};
    return elementwise_plan(ctx, node, plan,
                            &(elementwise_spec){.formula = two_slopes_formula, ARGS(args)});
}
