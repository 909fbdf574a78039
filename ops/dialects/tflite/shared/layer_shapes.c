#include "ops/dialects/tflite/shared/layer_shapes.h"

#include <inttypes.h>

static const matmul by_filter_rows = {.right_port = 1, .transposes_right = true};

static window layer_window(const layer_attrs *a, const tensor *filter, int64_t height,
                           int64_t width)
{
    return tflite_window(a->padding,
                         (window_axis){height, size_on(filter, 1), a->stride_h,
                                       a->dilation_h_factor > 0 ? a->dilation_h_factor : 1},
                         (window_axis){width, size_on(filter, 2), a->stride_w,
                                       a->dilation_w_factor > 0 ? a->dilation_w_factor : 1});
}

static bool refuse_channels(op_ctx *ctx, const op_node *node, const convolution *conv,
                            const char *cure)
{
    return fail_shape(ctx, &node->in[1],
                      "input has %" PRId64 " channels, but filter has %" PRId64 " on axis 3; %s",
                      conv->input_channels, size_on(&node->in[1], 3), cure);
}

static bool find_groups(op_ctx *ctx, const op_node *node, convolution *conv)
{
    int64_t depth = size_on(&node->in[1], 3);
    if (depth == SIZE_UNKNOWN || conv->input_channels == SIZE_UNKNOWN)
        return true;
    if (depth == 0 || conv->input_channels == 0 || conv->input_channels % depth != 0)
        return refuse_channels(ctx, node, conv, "give as many, or a divisor for groups");
    conv->groups = conv->input_channels / depth;
    if (conv->output_channels != SIZE_UNKNOWN && conv->output_channels % conv->groups != 0)
        return refuse_channels(ctx, node, conv,
                               "give as many, or output channels that the groups share evenly");
    return true;
}

static bool find_depthwise_groups(op_ctx *ctx, const op_node *node, convolution *conv)
{
    const tensor *filter = &node->in[1];
    if (sizes_differ(size_on(filter, 0), 1))
        return fail_shape(ctx, filter,
                          "filter has %" PRId64 " on axis 0; give 1: [1, height, width, output "
                          "channels]",
                          size_on(filter, 0));
    if (conv->input_channels == SIZE_UNKNOWN || conv->output_channels == SIZE_UNKNOWN)
        return true;
    if (conv->input_channels == 0 || conv->output_channels % conv->input_channels != 0)
        return refuse_channels(ctx, node, conv, "give a multiple of the input's");
    conv->groups = conv->input_channels;
    return true;
}

static bool read_output_shape(op_ctx *ctx, const tensor *list, int64_t sizes[4])
{
    if (!require_layout(ctx, list, 1, "a list of 4 sizes"))
        return false;
    if (sizes_differ(size_on(list, 0), 4))
        return fail_shape(ctx, list, "output_shape has %" PRId64 " values; give 4",
                          size_on(list, 0));
    for (size_t i = 0; i < 4; i++) {
        sizes[i] = list->data ? tensor_integer(list, i) : SIZE_UNKNOWN;
        if (list->data && sizes[i] < 0)
            return fail_data(ctx, list, "output_shape has %" PRId64 " at index %zu; give 0 or more",
                             sizes[i], i);
    }
    return true;
}

/* The padding is that of the convolution which takes the output back to the input. */
static bool describe_transposed(op_ctx *ctx, const op_node *node, convolution *conv)
{
    const tensor *filter = &node->in[1], *input = &node->in[2];
    int64_t sizes[4];
    if (!read_output_shape(ctx, &node->in[0], sizes))
        return false;
    if (sizes_differ(conv->input_channels, size_on(filter, 3)))
        return refuse_channels(ctx, node, conv, "give as many");
    if (sizes_differ(sizes[0], conv->batch) || sizes_differ(sizes[3], conv->output_channels))
        return fail_key(ctx, ERR_SHAPE, node->in[0].path, "data",
                        "output_shape has batch %" PRId64 " and %" PRId64
                        " channels, but input has "
                        "batch %" PRId64 " and filter %" PRId64 " output channels; give those",
                        sizes[0], sizes[3], conv->batch, conv->output_channels);
    conv->window = layer_window(node->attrs, filter, sizes[1], sizes[2]);
    if (!window_resolve(ctx, &node->in[0], &conv->window))
        return false;
    for (int i = 0; i < 2; i++) {
        conv->window.axes[i].input = size_on(input, 1 + i);
        conv->window.axes[i].output = sizes[1 + i];
    }
    return true;
}

static bool describe(op_ctx *ctx, const op_node *node, layer_kind kind, convolution *conv)
{
    const tensor *input = &node->in[layer_input_port(kind)], *filter = &node->in[1];
    if (!require_layout(ctx, input, 4,
                        input == node->in ? node->def->inputs[0].doc : node->def->inputs[2].doc) ||
        !require_layout(ctx, filter, 4, node->def->inputs[1].doc))
        return false;
    *conv = (convolution){.layout = kind == DEPTHWISE_CONV ? NHWC_1HWO : NHWC_OHWI,
                          .input_port = layer_input_port(kind),
                          .weights_port = 1,
                          .bias_port = layer_bias_port(kind),
                          .batch = size_on(input, 0),
                          .input_channels = size_on(input, 3),
                          .output_channels = size_on(filter, filter_channel_axis(kind)),
                          .groups = 1,
                          .is_transposed = kind == TRANSPOSE_CONV};
    if (kind == TRANSPOSE_CONV)
        return describe_transposed(ctx, node, conv);
    conv->window = layer_window(node->attrs, filter, size_on(input, 1), size_on(input, 2));
    return (kind == CONV ? find_groups : find_depthwise_groups)(ctx, node, conv) &&
           window_resolve(ctx, input, &conv->window);
}

static bool count_rows(op_ctx *ctx, const tensor *input, int64_t depth, int64_t *rows)
{
    *rows = SIZE_UNKNOWN;
    if (!shape_is_known(&input->shape) || depth == SIZE_UNKNOWN)
        return true;
    size_t count = tensor_count(input);
    if (count > INT64_MAX)
        return fail_key(ctx, ERR_TOO_LARGE, input->path, "shape",
                        "input %s has more than 2^63 values; send less",
                        shape_phrase(&input->shape).text);
    if (depth == 0 || count % (size_t)depth != 0)
        return fail_shape(ctx, input,
                          "input has %zu values, but filter has rows of %" PRId64
                          "; give a whole number of such rows",
                          count, depth);
    *rows = (int64_t)count / depth;
    return true;
}

static bool infer_fully_connected(op_ctx *ctx, op_node *node)
{
    const layer_attrs *a = node->attrs;
    const tensor *input = &node->in[0], *filter = &node->in[1];
    if (a->weights_format != 0)
        return fail_key(ctx, ERR_UNSUPPORTED, "/attributes", "weights_format",
                        "only TensorFlow Lite has shuffled weights; give DEFAULT");
    if (!require_layout(ctx, filter, 2, node->def->inputs[1].doc))
        return false;
    int64_t rows, units = size_on(filter, 0), depth = size_on(filter, 1);
    if (!count_rows(ctx, input, depth, &rows) || !check_bias_size(ctx, &node->in[2], filter, units))
        return false;
    shape *out = &node->out[0].shape;
    *out = a->keep_num_dims ? input->shape : (shape){2, {rows, units}};
    if (a->keep_num_dims && out->rank != RANK_UNKNOWN) {
        if (out->rank == 0 || sizes_differ(out->dims[out->rank - 1], depth))
            return fail_shape(ctx, input,
                              "input has shape %s, but filter has rows of %" PRId64
                              "; with keep_num_dims, end the shape in that size",
                              shape_phrase(out).text, depth);
        out->dims[out->rank - 1] = units;
    }
    contraction_estimate(ctx, node, input, filter, &node->in[2],
                         depth == SIZE_UNKNOWN ? 1 : (double)depth);
    return true;
}

static matmul batch_matmul(const layer_attrs *a)
{
    return (matmul){0, 1, a->adj_x, a->adj_y};
}

static bool infer_batch_matmul(op_ctx *ctx, op_node *node, int max_rank)
{
    for (const tensor *t = node->in; t < node->in + 2; t++)
        if (t->shape.rank != RANK_UNKNOWN && (t->shape.rank < 2 || t->shape.rank > max_rank))
            return fail_shape(ctx, t, "%s has rank %d; give 2 to %d", t->name, t->shape.rank,
                              max_rank);
    matmul m = batch_matmul(node->attrs);
    return matmul_infer(ctx, node, &m, NULL);
}

static bool check_scale_axis(op_ctx *ctx, const op_node *node, layer_kind kind)
{
    const tensor *filter = &node->in[1];
    const layer_attrs *a = node->attrs;
    if (filter->quant.count <= 1 || filter->quant.block_size > 0 ||
        filter->shape.rank == RANK_UNKNOWN)
        return true;
    const int axis =
        kind == BATCH_MATMUL ? filter->shape.rank - (a->adj_y ? 2 : 1) : filter_channel_axis(kind);
    return filter->quant.axis == axis ||
           fail_quantization(ctx, filter,
                             "%s is quantized along axis %d, but its output channels are on axis "
                             "%d; give that",
                             filter->name, filter->quant.axis, axis);
}

bool infer_layer_shape(op_ctx *ctx, op_node *node, layer_kind kind, int max_matmul_rank)
{
    if (!check_scale_axis(ctx, node, kind))
        return false;
    if (kind == BATCH_MATMUL)
        return infer_batch_matmul(ctx, node, max_matmul_rank);
    if (kind == FULLY_CONNECTED)
        return infer_fully_connected(ctx, node);
    convolution conv;
    return describe(ctx, node, kind, &conv) && convolution_infer(ctx, node, &conv);
}

bool layer_contraction(op_ctx *ctx, const op_node *node, layer_kind kind, contraction *c)
{
    if (kind == BATCH_MATMUL) {
        matmul m = batch_matmul(node->attrs);
        *c = matmul_contraction(node, &m);
    } else if (kind == FULLY_CONNECTED) {
        const int64_t *sizes = node->in[1].shape.dims;
        *c = matrix_contraction(&by_filter_rows, (int64_t)tensor_count(&node->in[0]) / sizes[1],
                                sizes[1], sizes[0]);
        contraction_add_bias(c, node, 2);
    } else {
        convolution conv;
        if (!describe(ctx, node, kind, &conv))
            return false;
        *c = convolution_contraction(node, &conv);
    }
    return true;
}

static void draft_window(op_draft *draft, window_axis axes[2], bool may_dilate)
{
    axes[0] = draft_window_axis(draft, may_dilate);
    axes[1] = draft_window_axis(draft, may_dilate);
    draft_set_int(draft, "stride_h", axes[0].stride);
    draft_set_int(draft, "stride_w", axes[1].stride);
    draft_set_int(draft, "dilation_h_factor", axes[0].dilation);
    draft_set_int(draft, "dilation_w_factor", axes[1].dilation);
    if (axes[0].input * axes[1].input > 150)
        axes[0].input = window_extent(&axes[0]);
}

/* The drawn input becomes the output, and the input what a convolution would make of that. */
static void draft_transposed(op_draft *draft, int64_t channels)
{
    shape *input = &draft->in[2].shape;
    const layer_attrs *a = draft_attrs(draft);
    draft_list(draft, &draft->in[0],
               (int64_t[]){input->dims[0], input->dims[1], input->dims[2], channels}, 4);
    if (!a)
        return;
    window w = layer_window(a, &draft->in[1], input->dims[1], input->dims[2]);
    if (window_resolve(draft->ctx, &(tensor){.name = "", .path = ""}, &w)) {
        input->dims[1] = w.axes[0].output;
        input->dims[2] = w.axes[1].output;
    }
}

static double draft_convolution(op_draft *draft, layer_kind kind, bool may_group)
{
    rng *r = draft->rng;
    window_axis axes[2];
    draft_window(draft, axes, kind != TRANSPOSE_CONV);
    int64_t batch = !draft->is_example && rng_one_in(r, 4) ? 2 : 1, groups = 1;
    int64_t depth = draft_channels(draft), columns = draft_channels(draft);
    if (kind == DEPTHWISE_CONV) {
        groups = depth > columns ? depth : columns;
        depth = 1;
        draft_set_int(draft, "depth_multiplier", rng_one_in(r, 4) ? rng_between(r, 2, 3) : 1);
        const layer_attrs *a = draft_attrs(draft);
        columns =
            a && a->depth_multiplier > 0 && a->depth_multiplier < 64 ? a->depth_multiplier : 1;
    } else if (may_group && !draft->is_example && rng_one_in(r, 6)) {
        groups = rng_between(r, 2, 3);
        depth = 1 + depth % 5;
        columns = 1 + columns % 5;
    }
    int64_t channels = groups * columns;
    draft->in[layer_input_port(kind)].shape =
        (shape){4, {batch, axes[0].input, axes[1].input, groups * depth}};
    draft->in[1].shape = (shape){4, {1, axes[0].kernel, axes[1].kernel, depth}};
    draft->in[1].shape.dims[filter_channel_axis(kind)] = channels;
    double terms = (double)(axes[0].kernel * axes[1].kernel * depth);
    if (kind != TRANSPOSE_CONV)
        return terms;
    draft_transposed(draft, channels);
    return terms / (double)(axes[0].stride * axes[1].stride);
}

layer_draft draft_layer_shapes(op_draft *draft, layer_kind kind, bool may_group)
{
    layer_draft layer = {&draft->in[layer_input_port(kind)], &draft->in[1], &draft->out[0],
                         .channel_axis = filter_channel_axis(kind)};
    if (kind == BATCH_MATMUL) {
        const layer_attrs *a = draft_attrs(draft);
        matmul m = batch_matmul(a ? a : &(layer_attrs){0});
        layer.terms = (double)draft_matmul(draft, &m, 2, 5);
        layer.channel_axis = -1;
        return layer;
    }
    if (kind == FULLY_CONNECTED) {
        shape *input = &layer.input->shape;
        *input = draft_shape(draft, 1, 4);
        int64_t depth = input->dims[input->rank - 1];
        layer.weights->shape = (shape){2, {draft_size(draft), depth}};
        layer.terms = (double)depth;
    } else {
        layer.terms = draft_convolution(draft, kind, may_group);
    }
    layer.bias = &draft->in[layer_bias_port(kind)];
    layer.bias->shape = (shape){1, {layer.weights->shape.dims[layer.channel_axis]}};
    return layer;
}
