#include "ops/dialects/tflite/shared/layer.h"
#include "ops/dialects/tflite/shared/operands.h"
#include "ops/families/axes.h"
#include "ops/families/restated.h"

extern const op_def tflite_transpose_conv[];

/* SIZE_UNKNOWN unless both sizes are known, and of the INT32 that TRANSPOSE_CONV takes. */
static int64_t output_size(int64_t input, int64_t kernel, int64_t stride, bool is_padded)
{
    if (input < 1 || kernel < 1 || input > INT32_MAX || kernel > INT32_MAX)
        return SIZE_UNKNOWN;
    const int64_t padding = is_padded ? kernel - (input - 1) % stride - 1 : 0;
    const int64_t size = stride * (input - 1) + kernel - (padding > 0 ? padding : 0);
    return size <= INT32_MAX ? size : SIZE_UNKNOWN;
}

static shape output_shape(const op_node *node)
{
    const layer_attrs *a = node->attrs;
    const shape *in = &node->in[0].shape, *filter = &node->in[1].shape;
    const bool is_padded = a->padding == TFLITE_SAME;
    if (in->rank != 4 || filter->rank != 4)
        return (shape){4, {SIZE_UNKNOWN, SIZE_UNKNOWN, SIZE_UNKNOWN, SIZE_UNKNOWN}};
    return (shape){4,
                   {in->dims[0], output_size(in->dims[1], filter->dims[1], a->stride_h, is_padded),
                    output_size(in->dims[2], filter->dims[2], a->stride_w, is_padded),
                    filter->dims[0]}};
}

static bool as_transpose_conv(op_ctx *ctx, op_node *node)
{
    const shape wanted = output_shape(node);
    int32_t sizes[4];
    for (int axis = 0; axis < 4; axis++)
        sizes[axis] = (int32_t)wanted.dims[axis];
    const tensor inputs[] = {{.name = node->out->name,
                              .path = node->in->path,
                              .dtype = DT_I32,
                              .shape = {1, {4}},
                              .data = ctx_copy(ctx, sizes, sizeof sizes)},
                             node->in[1],
                             node->in[0],
                             node->in[2]};
    node->def = tflite_transpose_conv;
    node->in = ctx_copy(ctx, inputs, sizeof inputs);
    node->input_count = COUNT_OF(inputs);
    return ctx_check_memory(ctx);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    if (!require_rank_between(ctx, &in[0], 4, 4) || !require_rank_between(ctx, &in[1], 4, 4) ||
        !require_filled_inputs(ctx, node))
        return false;
    node->out[0].shape = output_shape(node);
    if (!shape_is_known(&in[0].shape) || !shape_is_known(&in[1].shape))
        return true;
    if (!shape_is_known(&node->out[0].shape))
        return fail_shape(ctx, in, "the output's sizes would pass INT32; give smaller strides");
    op_node other = *node;
    if (!as_transpose_conv(ctx, &other) || !other.def->infer(ctx, &other))
        return false;
    node->work = other.work;
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return restated_plan(ctx, node, plan, as_transpose_conv);
}

static void propose(op_draft *draft)
{
    rng *random = draft->rng;
    const int64_t depth = rng_between(random, 1, 4), units = rng_between(random, 1, 4);
    const shape image = {4, {1, rng_between(random, 1, 4), rng_between(random, 1, 4), depth}};
    const shape filter = {4, {units, rng_between(random, 2, 4), rng_between(random, 2, 4), depth}};
    draft_reals(draft, &draft->in[0], DT_F32, image, 2);
    draft_reals(draft, &draft->in[1], DT_F32, filter, 1);
    draft_reals(draft, &draft->in[2], DT_F32, (shape){1, {units}}, 1);
}

const op_def tflite_convolution_2d_transpose_bias[] = {
    {
        .name = "Convolution2DTransposeBias",
        .summary = "MediaPipe's TRANSPOSE_CONV, which works out its output's shape itself.",
        .notes = "A custom operator, which only the XNNPACK delegate runs unless the program "
                 "registers MediaPipe's kernel. With SAME padding, a size n becomes stride * (n - "
                 "1) + 1 + (n - 1) % stride, or what VALID gives if that is less.",
        .verified = "LiteRT 2.4.1's XNNPACK delegate, which takes the output's shape from the "
                    "model: run.",
        .meaning = "conv_transpose_with_bias",
        .inputs = PORTS({"input", .doc = "[batch, height, width, depth]"},
                        {"filter", .doc = "[units, height, width, depth]"}, {"bias"}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T] = {ON_F32},
        .attrs = ATTRS(layer_attrs, TFLITE_WINDOW_ATTRS(layer_attrs)),
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
