#include "ops/dialects/microsoft/shared/gelu.h"

#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

enum { X, BIAS };

bool infer_gelu(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[X], *bias = optional_input(node, BIAS);
    if (tensor_is_present(bias) && !require_rank_between(ctx, x, 1, MAX_RANK))
        return false;
    return require_shaped(ctx, bias, SHAPE_OF(size_of_last(x)), "[the input's last size]") &&
           onnx_infer_inexact(ctx, node);
}

bool gelu_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel)
{
    if (!tensor_is_present(optional_input(node, BIAS)))
        return kernel_plan(ctx, node, plan, kernel);
    pipeline p;
    pipeline_start(&p, ctx, node);
    const pipe_value sum = pipeline_kernel(&p, "biased", KERNEL(ctx->isa, add), (real_args){0},
                                           VALUES(pipeline_cast(&p, X, DT_F32), BIAS));
    pipeline_elementwise(&p, "its Gelu", &(elementwise_spec){.kernel = kernel}, VALUES(sum),
                         pipeline_output(&p, 0));
    return pipeline_finish(&p, plan);
}

void propose_gelu(op_draft *draft)
{
    const shape x = draft_shape(draft, 1, MAX_RANK);
    draft_input(draft, X, x, -7, 7);
    if (draft->call.input_count > BIAS)
        draft_input(draft, BIAS, SHAPE_OF(x.dims[x.rank - 1]), -2, 2);
}
