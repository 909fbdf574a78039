#include "ops/families/convolution.h"

#include <inttypes.h>

bool require_layout(op_ctx *ctx, const tensor *t, int rank, const char *axes)
{
    return t->shape.rank == RANK_UNKNOWN || t->shape.rank == rank ||
           fail_shape(ctx, t, "%s has rank %d; give rank %d: %s", t->name, t->shape.rank, rank,
                      axes);
}

bool check_bias_size(op_ctx *ctx, const tensor *bias, const tensor *weights, int64_t channels)
{
    if (!tensor_is_present(bias) || !shape_is_known(&bias->shape) || channels == SIZE_UNKNOWN)
        return true;
    size_t count = tensor_count(bias);
    return count == (size_t)channels ||
           fail_shape(ctx, bias,
                      "%s has %zu value%s, but %s has %" PRId64
                      " output channels; give one for each",
                      bias->name, count, plural(count), weights->name, channels);
}

static bool has_channels_last(const convolution *conv)
{
    return conv->layout == NHWC_OHWI || conv->layout == NHWC_1HWO;
}

static shape output_shape(const convolution *conv)
{
    const window *w = &conv->window;
    if (w->rank == RANK_UNKNOWN)
        return (shape){.rank = RANK_UNKNOWN};
    shape s = {w->rank + 2, {conv->batch}};
    s.dims[has_channels_last(conv) ? w->rank + 1 : 1] = conv->output_channels;
    for (int i = 0; i < w->rank; i++)
        s.dims[i + (has_channels_last(conv) ? 1 : 2)] = w->axes[i].output;
    return s;
}

static const tensor *bias_of(const op_node *node, const convolution *conv)
{
    static const tensor absent;
    return conv->bias_port < node->input_count ? &node->in[conv->bias_port] : &absent;
}

bool convolution_infer(op_ctx *ctx, op_node *node, const convolution *conv)
{
    const tensor *weights = &node->in[conv->weights_port];
    if (!check_bias_size(ctx, bias_of(node, conv), weights, conv->output_channels))
        return false;
    node->out[0].shape = output_shape(conv);
    int64_t depth = conv->input_channels == SIZE_UNKNOWN ? 1 : conv->input_channels / conv->groups;
    /* Of a transposed kernel's taps, one in every stride meets the input. */
    double terms_per_tap = (double)depth;
    for (int i = 0; conv->is_transposed && i < conv->window.rank; i++)
        terms_per_tap = fmax(1, terms_per_tap / (double)conv->window.axes[i].stride);
    contraction_estimate(ctx, node, &node->in[conv->input_port], weights, bias_of(node, conv),
                         window_volume(&conv->window) * terms_per_tap);
    return true;
}

static contraction_steps weight_steps(convolution_layout layout, const contraction *c, size_t taps)
{
    size_t group = c->columns * c->depth * taps;
    switch (layout) {
    case NHWC_OHWI:
        return (contraction_steps){
            .group = group, .position = c->depth, .depth = 1, .column = taps * c->depth};
    case NHWC_1HWO:
        return (contraction_steps){
            .group = c->columns, .position = c->groups * c->columns, .column = 1};
    case NCHW_OIHW:
        return (contraction_steps){
            .group = group, .position = 1, .depth = taps, .column = c->depth * taps};
    default:
        return (contraction_steps){
            .group = group, .position = 1, .depth = c->columns * taps, .column = taps};
    }
}

/* For an input or an output, whose channels are `per_group` in each group. */
static contraction_steps activation_steps(const convolution *conv, size_t per_group,
                                          size_t positions)
{
    size_t channels = (size_t)conv->groups * per_group;
    size_t channel = has_channels_last(conv) ? 1 : positions;
    return (contraction_steps){.batch = channels * positions,
                               .group = per_group * channel,
                               .position = has_channels_last(conv) ? channels : 1,
                               .depth = channel,
                               .column = channel};
}

contraction convolution_contraction(const op_node *node, const convolution *conv)
{
    contraction c = {.batch = {1, {conv->batch}},
                     .groups = (size_t)conv->groups,
                     .depth = (size_t)(conv->input_channels / conv->groups),
                     .columns = (size_t)(conv->output_channels / conv->groups),
                     .window = conv->window,
                     .is_transposed = conv->is_transposed};
    size_t inputs = 1, taps = 1, outputs = 1;
    for (const window_axis *a = c.window.axes; a < c.window.axes + c.window.rank; a++) {
        inputs *= (size_t)a->input;
        taps *= (size_t)a->kernel;
        outputs *= (size_t)a->output;
    }
    c.input =
        (contraction_operand){conv->input_port, c.batch, activation_steps(conv, c.depth, inputs)};
    c.weights =
        (contraction_operand){conv->weights_port, .step = weight_steps(conv->layout, &c, taps)};
    c.output = activation_steps(conv, c.columns, outputs);
    contraction_add_bias(&c, node, conv->bias_port);
    return c;
}
