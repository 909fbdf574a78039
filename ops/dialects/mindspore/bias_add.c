#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/arithmetic.h"

enum { NCHW, NHWC };

typedef struct {
    int format;
} attrs;

static int first_axis(const op_node *node)
{
    return ((const attrs *)node->attrs)->format == NCHW
               ? 1
               : node->in[0].shape.rank - node->in[1].shape.rank;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *bias = &node->in[1];
    if (((const attrs *)node->attrs)->format == NCHW && bias->shape.rank != 1 &&
        bias->shape.rank != RANK_UNKNOWN)
        return fail_shape(ctx, bias, "bias has rank %d; under NCHW, give rank 1", bias->shape.rank);
    return mindspore_check_aligned(ctx, &node->in[0], bias, first_axis(node)) &&
           infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const shape aligned = mindspore_aligned_shape(&node->in[0], &node->in[1], first_axis(node));
    elementwise_spec spec = {.kernel = KERNEL(ctx->isa, add),
                             .operands = {{&node->in[0]}, {&node->in[1], &aligned}}};
    return elementwise_plan(ctx, node, plan, &spec);
}

static void propose(op_draft *draft)
{
    const attrs *a = draft_attrs(draft);
    const shape x = draft->in[0].shape = draft_shape(draft, 2, MAX_RANK);
    draft->in[1].shape = (shape){1, {x.dims[a && a->format == NCHW ? 1 : x.rank - 1]}};
}

const op_def mindspore_bias_add[] = {
    {
        .name = "BiasAdd",
        .summary = "input_x + bias, along the channel axis.",
        .notes = "Lite ignores `format` and always adds along the last axes, so that is the "
                 "default here. MindSpore's Python operator defaults to NCHW, and opserve follows "
                 "it when NCHW is given. Integers wrap.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "bias_add",
        .inputs = PORTS(
            {"input_x"},
            {"bias", .doc = "Under NHWC it may have several axes: the last ones of input_x."}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T].accepted = MINDSPORE_NUMERIC,
        .attrs = ATTRS(attrs, {ATTR(attrs, format, ATTR_ENUM), .names = NAMES("NCHW", "NHWC"),
                               .fallback = "NHWC",
                               .doc = "NCHW has its channels on axis 1, and NHWC on the last."}),
        .infer = infer,
        .propose = propose,
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
