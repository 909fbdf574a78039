#include "ops/arithmetics/layer_windows.h"

window_axis layer_axis(const op_node *node, layer_dimension dimension)
{
    const layer_attrs *attrs = node->attrs;
    const bool is_height = dimension == LAYER_HEIGHT;
    const int64_t dilation = is_height ? attrs->dilation_h_factor : attrs->dilation_w_factor;
    const tensor *image = layer_kind_of(node) == TRANSPOSE_CONV ? &node->out[0] : &node->in[0];
    window_axis axis = {.input = size_on(image, (int)dimension),
                        .kernel = size_on(&node->in[1], (int)dimension),
                        .stride = is_height ? attrs->stride_h : attrs->stride_w,
                        .dilation = dilation > 0 ? dilation : 1};
    const int64_t extent = window_extent(&axis);
    const int64_t starts = is_padded_same(node) ? axis.input : axis.input - extent + 1;
    axis.output = (starts + axis.stride - 1) / axis.stride;
    const int64_t padding = (axis.output - 1) * axis.stride + extent - axis.input;
    if (padding > 0) {
        axis.before = padding / 2;
        axis.after = padding - axis.before;
    }
    return axis;
}

bool is_reversible(const op_node *node)
{
    const tensor *input = &node->in[layer_input_port(TRANSPOSE_CONV)];
    return layer_axis(node, LAYER_HEIGHT).output == size_on(input, LAYER_HEIGHT) &&
           layer_axis(node, LAYER_WIDTH).output == size_on(input, LAYER_WIDTH);
}

bool misstates_multiplier(const op_node *node)
{
    if (layer_kind_of(node) != DEPTHWISE_CONV || !node_has_attr(node, "depth_multiplier"))
        return false;
    const int64_t stated = ((const layer_attrs *)node->attrs)->depth_multiplier;
    return stated != size_on(&node->out[0], 3) / size_on(&node->in[0], 3);
}
