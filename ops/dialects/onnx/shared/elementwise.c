#include "ops/dialects/onnx/shared/elementwise.h"

#include <math.h>

#include "ops/families/axes.h"

enum { FIRST_BROADCASTING_OPSET = 8 };

/* A 16-bit result is an FP32 one, rounded, so a small difference can make one step. */
static void fit_tolerance(op_node *node)
{
    op_tolerance *t = &node->tolerance;
    dtype type = node->out[0].dtype;
    if (type == DT_F64) {
        t->rtol = ldexp(t->rtol, -29);
        t->atol = ldexp(t->atol, -29);
    } else if (type == DT_F16 || type == DT_BF16) {
        t->ulps = 1;
        t->rtol = type == DT_F16 ? 0x1p-10 : 0x1p-7;
        t->atol += type == DT_F16 ? 0x1p-24 : 0x1p-133;
    }
}

bool onnx_infer_inexact(op_ctx *ctx, op_node *node)
{
    fit_tolerance(node);
    return infer_like_input(ctx, node);
}

bool onnx_infer_inexact_broadcast(op_ctx *ctx, op_node *node)
{
    fit_tolerance(node);
    return infer_broadcast(ctx, node);
}

bool onnx_infer_along_axis(op_ctx *ctx, op_node *node)
{
    int axis;
    return (node->in[0].shape.rank == RANK_UNKNOWN || resolve_node_axis(ctx, node, &axis)) &&
           onnx_infer_inexact(ctx, node);
}

bool onnx_infer_variadic(op_ctx *ctx, op_node *node)
{
    const tensor *first = &node->in[0];
    for (size_t i = 1; i < node->input_count && node->def->since < FIRST_BROADCASTING_OPSET; i++) {
        const tensor *in = &node->in[i];
        if (shape_is_known(&first->shape) && shape_is_known(&in->shape) &&
            !shape_equal(&first->shape, &in->shape))
            return fail_shape(
                ctx, in,
                "%s has shape %s, but %s has %s; give one shape, or opset 8 or later to broadcast",
                in->name, shape_phrase(&in->shape).text, first->name,
                shape_phrase(&first->shape).text);
    }
    return infer_broadcast(ctx, node);
}

void onnx_propose_variadic(op_draft *draft)
{
    if (draft->def->since >= FIRST_BROADCASTING_OPSET)
        propose_broadcast(draft);
}

void onnx_propose_positive(op_draft *draft)
{
    if (draft->is_example || !rng_one_in(draft->rng, 3))
        draft_values(draft, &draft->in[0], 0.25, 16);
}
