#include "ops/dialects/mindspore/shared/mindspore.h"

typedef struct {
    int64_t axis;
    int activation_type;
} attrs;

static int first_axis(const op_node *node)
{
    int axis = (int)((const attrs *)node->attrs)->axis;
    return axis < 0 ? axis + node->in[0].shape.rank : axis;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[0], *scale = &node->in[1], *offset = &node->in[2];
    int rank = x->shape.rank, axis = first_axis(node);
    if (rank != RANK_UNKNOWN &&
        (axis < 0 || axis > rank || (axis == rank && scale->shape.rank > 0)))
        return fail_attribute(ctx, "axis", "axis is %d, but x has rank %d; give one of its axes",
                              (int)((const attrs *)node->attrs)->axis, rank);
    if (!mindspore_check_aligned(ctx, x, scale, axis))
        return false;
    if (!tensor_is_present(offset))
        return infer_like_input(ctx, node);
    if (offset->shape.rank != scale->shape.rank && offset->shape.rank != RANK_UNKNOWN &&
        scale->shape.rank != RANK_UNKNOWN)
        return fail_shape(ctx, offset,
                          "offset has rank %d, but scale has rank %d; give both one shape",
                          offset->shape.rank, scale->shape.rank);
    return mindspore_check_aligned(ctx, x, offset, axis) && infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static uint32_t zero_bits;
    const tensor *x = &node->in[0], *offset = &node->in[2];
    const tensor zero = {.name = offset->name, .dtype = x->dtype, .data = &zero_bits};
    const shape aligned = mindspore_aligned_shape(x, &node->in[1], first_axis(node));
    elementwise_spec spec = {
        .kernel = mindspore_fused_kernel(ctx, ((const attrs *)node->attrs)->activation_type,
                                         KERNEL(ctx->isa, multiply_add),
                                         KERNEL(ctx->isa, rectified_multiply_add)),
        .lane = x->dtype == DT_F16 ? DT_F64 : DT_F32, /* FP32 would round FP16 twice */
        .operands = {{x}, {&node->in[1], &aligned}, {&zero}},
    };
    if (tensor_is_present(offset))
        spec.operands[2] = (elementwise_operand){offset, &aligned};
    return spec.kernel && elementwise_plan(ctx, node, plan, &spec);
}

static void propose(op_draft *draft)
{
    const shape x = draft->in[0].shape = draft_shape(draft, 1, MAX_RANK);
    int axis = (int)rng_between(draft->rng, 0, x.rank - 1);
    shape run = {.rank = (int)rng_between(draft->rng, 1, x.rank - axis)};
    for (int i = 0; i < run.rank; i++)
        run.dims[i] = x.dims[axis + i];
    draft->in[1].shape = draft->in[2].shape = run;
    draft_set_int(draft, "axis", rng_one_in(draft->rng, 3) ? axis - x.rank : axis);
}

const op_def mindspore_scale_fusion[] = {
    {
        .name = "ScaleFusion",
        .summary = "x * scale + offset from an axis on, then the activation.",
        .notes = "The product and the sum are rounded once, as by the fused multiply-add of Lite's "
                 "x86-64 build. RELU and RELU6 turn NaN and -0 into +0.",
        .verified = MINDSPORE_LITE_RUN,
        .meaning = "scale",
        .inputs = PORTS(
            {"x"},
            {"scale", .doc = "Has the sizes of x from `axis` on; any axes after those repeat it."},
            {"offset", .flags = PORT_OPTIONAL, .doc = "Has the shape of scale. +0 if left out."}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T].accepted = ON_F16 | ON_F32,
        .attrs =
            ATTRS(attrs,
                  {ATTR(attrs, axis, ATTR_INT), .fallback = "0", .min = -MAX_RANK, .max = MAX_RANK,
                   .doc = "Where in x the first axis of scale lies; negative counts from the end."},
                  FUSED_ACTIVATION(attrs)),
        .infer = infer,
        .propose = propose,
        .lacks = LACKS(LITE_CODES),
        .prepare = prepare,
    },
    {0},
};
