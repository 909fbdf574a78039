#include "ops/dialects/onnx/shared/conv.h"

#include <inttypes.h>

static bool describe(op_ctx *ctx, const op_node *node, size_t weights_port, size_t bias_port,
                     convolution *conv)
{
    const tensor *input = &node->in[0], *weights = &node->in[weights_port];
    *conv = (convolution){.weights_port = weights_port,
                          .bias_port = bias_port,
                          .groups = ((const onnx_conv_attrs *)node->attrs)->group};
    if (!onnx_window(ctx, node, weights, &conv->window))
        return false;
    conv->batch = size_on(input, 0);
    conv->input_channels = size_on(input, 1);
    int64_t shared = size_on(weights, 0);
    if (shared != SIZE_UNKNOWN && shared % conv->groups != 0)
        return fail_shape(ctx, weights,
                          "%s has %" PRId64 " channels on axis 0, but group is %" PRId64
                          "; give a multiple of it",
                          weights->name, shared, conv->groups);
    return true;
}

/* The weights' size on axis 1 is for one group. */
static bool channels_of_all_groups(op_ctx *ctx, const tensor *weights, int64_t groups,
                                   int64_t *channels)
{
    *channels = size_on(weights, 1);
    return *channels == SIZE_UNKNOWN || !__builtin_mul_overflow(*channels, groups, channels) ||
           fail_shape(ctx, weights, "%s has more than 2^63 channels in all groups; give fewer",
                      weights->name);
}

bool onnx_convolution(op_ctx *ctx, const op_node *node, size_t weights_port, size_t bias_port,
                      convolution *conv)
{
    const tensor *input = &node->in[0], *weights = &node->in[weights_port];
    int64_t channels;
    if (!describe(ctx, node, weights_port, bias_port, conv) ||
        !channels_of_all_groups(ctx, weights, conv->groups, &channels))
        return false;
    if (sizes_differ(conv->input_channels, channels))
        return fail_shape(ctx, weights,
                          "%s has %" PRId64 " channels, but %s has %" PRId64 " on axis 1 and group "
                          "is %" PRId64 "; make their product equal the channels",
                          input->name, conv->input_channels, weights->name, size_on(weights, 1),
                          conv->groups);
    conv->layout = NCHW_OIHW;
    conv->output_channels = size_on(weights, 0);
    return window_resolve(ctx, input, &conv->window);
}

bool onnx_transposed_convolution(op_ctx *ctx, const op_node *node, convolution *conv)
{
    const tensor *input = &node->in[0], *weights = &node->in[1];
    if (!describe(ctx, node, 1, 2, conv))
        return false;
    if (sizes_differ(conv->input_channels, size_on(weights, 0)))
        return fail_shape(ctx, weights,
                          "%s has %" PRId64 " channels, but %s has %" PRId64
                          " on axis 0; give as many",
                          input->name, conv->input_channels, weights->name, size_on(weights, 0));
    conv->layout = NCHW_IOHW;
    conv->is_transposed = true;
    return channels_of_all_groups(ctx, weights, conv->groups, &conv->output_channels);
}

layer_draft onnx_draft_convolution(op_draft *draft, size_t weights_port, size_t bias_port,
                                   bool is_transposed)
{
    rng *r = draft->rng;
    window w = onnx_draft_window(draft);
    if (draft->is_example || rng_one_in(r, 2))
        draft_unset(draft, "kernel_shape");
    int64_t depth = draft_channels(draft), columns = draft_channels(draft), groups = 1;
    if (!draft->is_example && rng_one_in(r, 3)) {
        bool is_depthwise = rng_one_in(r, 2);
        groups = is_depthwise ? depth : rng_between(r, 2, 3);
        depth = is_depthwise ? 1 : 1 + depth % 4;
        columns = is_depthwise ? 1 : 1 + columns % 4;
    }
    draft_set_int(draft, "group", groups);
    const onnx_conv_attrs *a = draft_attrs(draft);
    groups = a && a->group <= 1024 ? a->group : groups;

    layer_draft layer = {&draft->in[0], &draft->in[weights_port], &draft->out[0],
                         .terms = window_volume(&w) * (double)depth};
    int64_t batch = !draft->is_example && rng_one_in(r, 4) ? 2 : 1, positions = 1;
    layer.input->shape = (shape){w.rank + 2, {batch, groups * depth}};
    layer.weights->shape = is_transposed ? (shape){w.rank + 2, {groups * depth, columns}}
                                         : (shape){w.rank + 2, {groups * columns, depth}};
    for (int i = 0; i < w.rank; i++) {
        const window_axis *axis = &w.axes[i];
        int64_t size =
            is_transposed ? (axis->input + axis->stride - 1) / axis->stride : axis->input;
        size = positions * size > 150 ? window_extent(axis) : size;
        positions *= layer.input->shape.dims[2 + i] = size;
        layer.weights->shape.dims[2 + i] = axis->kernel;
    }
    if (bias_port != NO_BIAS_PORT) {
        layer.bias = &draft->in[bias_port];
        layer.bias->shape = (shape){1, {groups * columns}};
    }
    return layer;
}
