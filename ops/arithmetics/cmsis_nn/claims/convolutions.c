/* CONV_2D and DEPTHWISE_CONV_2D. */
#include "ops/arithmetics/cmsis_nn/defects.h"
#include "ops/arithmetics/layer_windows.h"

enum { ROW_ALIGNMENT = 4, HELIUM_CHANNEL_BLOCK = 124 };

/* Helium has a kernel for a window that slides along one row, as in a 1-D convolution. */
static bool slides_along_one_row(const op_node *node)
{
    const window_axis rows = layer_axis(node, LAYER_HEIGHT),
                      columns = layer_axis(node, LAYER_WIDTH);
    const bool is_pointwise = columns.kernel == 1 && rows.dilation == 1;
    return has_int8(node) && rows.input == 1 && rows.kernel == 1 && columns.dilation == 1 &&
           !is_pointwise;
}

static int64_t windows_in(int64_t padding, const window_axis *axis)
{
    return (padding + axis->stride - 1) / axis->stride;
}

/* That kernel takes the windows in three runs: those in the left padding, the whole ones, and those
 * in the right padding. It leaves unaligned strides to the general kernel. */
static bool miscounts_row_padding(const op_node *node)
{
    const window_axis a = layer_axis(node, LAYER_WIDTH);
    if (a.stride * size_on(node->in, 3) % ROW_ALIGNMENT != 0)
        return false;
    const int64_t unread = a.input - 1 - window_source(&a, a.output - 1, a.kernel - 1);
    const int64_t right_windows = windows_in(a.after, &a);
    const bool runs_overlap = windows_in(a.before, &a) + right_windows > a.output;
    if (node->in[1].dtype == DT_I4)
        return unread > 1 || runs_overlap || (a.after > 0 && size_on(node->in, 3) % 2 != 0);
    if (unread > 0)
        return true;
    if (runs_overlap || a.after == 0)
        return false;
    /* It assumes that the first window on the right has one padded tap. */
    return (a.after - 1) % a.stride != 0 || (a.after > a.before && right_windows < a.after);
}

static const char *convolution_defect(const op_node *node)
{
    if (!has_groups(node))
        return slides_along_one_row(node) && miscounts_row_padding(node)
                   ? "for Helium gets the end of a 1-D convolution wrong at this stride and width"
                   : NULL;
    if (has_int16(node) || node->in[1].dtype == DT_I4)
        return "for INT16 input or INT4 weights ignores groups, and reads past the filter";
    return layer_bias_type(node) == DT_NONE
               ? "reads a bias for each later group, though none is given"
               : NULL;
}

/* Without a bias, INT16 is summed and rounded in 32 bits. */
static bool prepare_convolution(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const char *defect = convolution_defect(node);
    if (defect)
        return refuse_defect(ctx, defect);
    layer_rounding how = usual_layer_rounding(node);
    how.sums_in_64_bits = layer_bias_type(node) == DT_I64;
    return plan_layer(ctx, node, plan, &how);
}

static const char *depthwise_defect(const op_node *node)
{
    const int64_t channels = size_on(node->in, 3), output_channels = size_on(node->out, 3);
    const window_axis rows = layer_axis(node, LAYER_HEIGHT),
                      columns = layer_axis(node, LAYER_WIDTH);
    const bool has_fast_kernel = channels == output_channels && size_on(node->in, 0) == 1 &&
                                 rows.dilation == 1 && columns.dilation == 1;
    if (node->in[1].dtype == DT_I4)
        return channels % 2 != 0 && !has_fast_kernel
                   ? "mixes up the halves of INT4 weights over an odd number of channels"
                   : NULL;
    if (has_int8(node) && has_fast_kernel && channels > HELIUM_CHANNEL_BLOCK &&
        layer_bias_type(node) == DT_NONE)
        return "for Helium reads a bias for over 124 channels, though none is given";
    /* Helium runs this as a CONV_2D, and Micro asks for its buffer without giving the stride. */
    if (channels == 1 && output_channels > 1 && slides_along_one_row(node))
        return "for Helium can overrun its buffer on one row of one channel";
    return NULL;
}

static bool has_depthwise_defect(const op_node *node)
{
    return has_codes(node) && depthwise_defect(node);
}

static bool refuse_depthwise(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return refuse_defect(ctx, depthwise_defect(node));
}

const op_claim cmsis_nn_convolutions_claims[] = {
    {"tflite.CONV_2D", .takes = has_codes, .prepare = prepare_convolution},
    {"tflite.DEPTHWISE_CONV_2D", .lacks = LACKS_NOTHING, .takes = has_depthwise_defect,
     .prepare = refuse_depthwise},
    {0},
};
