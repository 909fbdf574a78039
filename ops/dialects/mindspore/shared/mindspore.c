#include "ops/dialects/mindspore/shared/mindspore.h"

#include <inttypes.h>
#include <math.h>

#include "ops/core/half.h"
#include "ops/dialects/mindspore/shared/quantized.h"
#include "ops/families/leaky.h"
#include "ops/kernels/arithmetic.h"

/* Number 20 is left out: each release of MindSpore has given it another meaning. */
const char *const mindspore_activations[] = {
    "NO_ACTIVATION", "RELU",     "SIGMOID",   "RELU6", "ELU",   "LEAKY_RELU", "ABS",
    "RELU1",         "SOFTSIGN", "SOFTPLUS",  "TANH",  "SELU",  "HSWISH",     "HSIGMOID",
    "THRESHOLDRELU", "LINEAR",   "HARD_TANH", "SIGN",  "SWISH", "GELU",       NULL,
};

const row_kernel *mindspore_fused_kernel(op_ctx *ctx, int activation, const row_kernel *plain,
                                         const rectified_kernels *rectified)
{
    if (activation == MINDSPORE_NO_ACTIVATION)
        return plain;
    if (activation == MINDSPORE_RELU || activation == MINDSPORE_RELU6)
        return activation == MINDSPORE_RELU ? &rectified->relu : &rectified->relu6;
    (void)fail_attribute(ctx, "activation_type",
                         "activation_type %s (%d) has no kernel in MindSpore; give NO_ACTIVATION, "
                         "RELU or RELU6",
                         mindspore_activations[activation], activation);
    return NULL;
}

bool mindspore_fused_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *plain,
                          const rectified_kernels *rectified)
{
    int activation = ((const fusion_attrs *)node->attrs)->activation_type;
    const row_kernel *kernel = mindspore_fused_kernel(ctx, activation, plain, rectified);
    return kernel && kernel_plan(ctx, node, plan, kernel);
}

bool mindspore_leaky_plan(op_ctx *ctx, const op_node *node, op_plan *plan, float slope)
{
    if (mindspore_is_quantized(node))
        return mindspore_quantized_leaky(ctx, node, plan, slope);
    if (node->in[0].dtype == DT_F16)
        slope = f16_to_f32(f16_from_f32(slope));
    return leaky_plan(ctx, node, plan, slope, ZERO_PASSES);
}

bool mindspore_clamp_plan(op_ctx *ctx, const op_node *node, op_plan *plan, float low, float high)
{
    real_args bounds = {low, high};
    clamp_args whole = {.low_integer = saturate_real_i32(truncf(low)),
                        .high_integer = saturate_real_i32(truncf(high))};
    elementwise_spec spec = {.kernel = KERNEL(ctx->isa, rectified_between), ARGS(bounds)};
    if (node->in[0].dtype == DT_I32)
        spec = (elementwise_spec){.kernel = KERNEL(ctx->isa, clamp), ARGS(whole)};
    return elementwise_plan(ctx, node, plan, &spec);
}

bool mindspore_check_aligned(op_ctx *ctx, const tensor *x, const tensor *t, int axis)
{
    if (x->shape.rank == RANK_UNKNOWN || t->shape.rank == RANK_UNKNOWN)
        return true;
    if (axis < 0 || axis + t->shape.rank > x->shape.rank)
        return fail_shape(ctx, t,
                          "%s has rank %d, which from axis %d on does not fit in %s, of rank %d; "
                          "give it fewer axes, or %s more",
                          t->name, t->shape.rank, axis > 0 ? axis : 0, x->name, x->shape.rank,
                          x->name);
    for (int i = 0; i < t->shape.rank; i++) {
        int64_t given = t->shape.dims[i], wanted = x->shape.dims[axis + i];
        if (given != wanted && given != SIZE_UNKNOWN && wanted != SIZE_UNKNOWN)
            return fail_shape(ctx, t,
                              "%s has size %" PRId64 " where %s has %" PRId64
                              ", on axis %d; make them equal",
                              t->name, given, x->name, wanted, axis + i);
    }
    return true;
}

shape mindspore_aligned_shape(const tensor *x, const tensor *t, int axis)
{
    shape aligned = t->shape;
    while (aligned.rank < x->shape.rank - axis)
        aligned.dims[aligned.rank++] = 1;
    return aligned;
}

void mindspore_propose_ties(op_draft *draft)
{
    propose_broadcast(draft);
    if (!draft->is_example && rng_one_in(draft->rng, 2))
        return;
    for (tensor *in = draft->in; in < draft->in + draft->call.input_count; in++) {
        draft_values(draft, in, -2, 2);
        for (size_t i = 0; in->data && dtype_in(in->dtype, ON_FLOATS) && i < tensor_count(in); i++)
            element_set_real(in->dtype, in->data, i, round(tensor_real(in, i)));
    }
}

void mindspore_propose_positive(op_draft *draft)
{
    if (draft->is_example || !rng_one_in(draft->rng, 3))
        draft_values(draft, &draft->in[0], 0.01, 16);
}
