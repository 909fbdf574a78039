/* TRANSPOSE_CONV. */
#include "ops/arithmetics/cmsis_nn/defects.h"
#include "ops/arithmetics/layer_windows.h"

/* With many channels and small strides, it runs a CONV_2D over the input with zeros put in. */
static bool runs_as_convolution(const op_node *node)
{
    enum { LONGEST_STRIDE = 2, FEWEST_CHANNELS = 17 };
    const layer_attrs *attrs = node->attrs;
    return attrs->stride_h <= LONGEST_STRIDE && attrs->stride_w <= LONGEST_STRIDE &&
           size_on(&node->in[1], 3) >= FEWEST_CHANNELS;
}

/* How many positions, padding included, the sums of the other kernel cover along an axis. */
static int64_t summed_length(const window_axis *a)
{
    return (a->output - 1) * a->stride + (a->kernel > a->stride ? a->kernel : a->stride);
}

/* That kernel keeps a few rows of sums, and writes `stride` of them for each row of the input. */
static const char *row_buffer_defect(const op_node *node)
{
    const window_axis rows = layer_axis(node, LAYER_HEIGHT),
                      columns = layer_axis(node, LAYER_WIDTH);
    if (!is_reversible(node))
        return "assumes that a convolution of output_shape would give the input's size";
    if (rows.before % rows.stride != 0)
        return "misplaces rows when the top padding is no multiple of stride_h, until its commit "
               "4a8f5b5";
    if (rows.before > rows.output * rows.stride)
        return "misplaces rows when the top padding is above the input's height times stride_h";
    if (rows.input < rows.output * rows.stride)
        return "writes past an output whose height is less than the input's times stride_h";
    if (rows.before + rows.input > summed_length(&rows) ||
        columns.before + columns.input > summed_length(&columns))
        return "leaves out the last rows or columns of an output that the windows do not reach";
    if (columns.stride > columns.kernel && columns.stride > rows.stride)
        return "overruns its buffer when stride_w is above both stride_h and the filter's width";
    return NULL;
}

static const char *defect_of(const op_node *node)
{
    if (layer_input_type(node) == DT_I16)
        return layer_bias_type(node) == DT_NONE ? "reads a bias for INT16, though none is given"
                                                : NULL;
    return runs_as_convolution(node) ? NULL : row_buffer_defect(node);
}

static bool has_input_codes(const op_node *node)
{
    return layer_input_type(node) != DT_F32;
}

static bool ignore_activation(op_ctx *ctx, const op_node *node, int activation, code_range *range)
{
    return fused_code_range(ctx, node, FUSED_NONE, range);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const char *defect = defect_of(node);
    if (defect)
        return refuse_defect(ctx, defect);
    layer_rounding how = usual_layer_rounding(node);
    how.sums_in_64_bits = layer_input_type(node) == DT_I16;
    how.find_range = ignore_activation;
    return plan_layer(ctx, node, plan, &how);
}

const op_claim cmsis_nn_transposed_claims[] = {
    {"tflite.TRANSPOSE_CONV", .takes = has_input_codes, .prepare = prepare},
    {0},
};
