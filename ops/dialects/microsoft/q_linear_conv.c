#include "ops/dialects/microsoft/shared/microsoft.h"

enum { INPUTS = 9 };

typedef struct {
    onnx_conv_attrs conv;
    bool channels_last;
} attrs;

static const integer_ports *const ports = &integer_layer_ports[RESCALED];

static bool describe(op_ctx *ctx, const op_node *node, convolution *conv)
{
    const bool has_channels_last = ((const attrs *)node->attrs)->channels_last;
    tensor in[INPUTS];
    for (size_t i = 0; i < INPUTS; i++)
        in[i] = node->in[i];
    if (has_channels_last)
        in[0].shape = with_channels_first(&in[0].shape);
    const op_node view = node_with_inputs(node, in, INPUTS);
    if (!onnx_convolution(ctx, &view, ports->weights, ports->bias, conv))
        return false;
    conv->layout = has_channels_last ? NHWC_OHWI : NCHW_OIHW;
    return true;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    convolution conv;
    return describe(ctx, node, &conv) &&
           check_integer_parameters(ctx, node, ports, conv.output_channels, false) &&
           convolution_infer(ctx, node, &conv);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    convolution conv;
    if (!describe(ctx, node, &conv))
        return false;
    contraction c = convolution_contraction(node, &conv);
    /* The weights have their channels first in either layout. */
    conv.layout = NCHW_OIHW;
    c.weights = convolution_contraction(node, &conv).weights;
    return integer_layer_plan(ctx, node, plan, ports, &c, 1);
}

static void propose(op_draft *draft)
{
    propose_integer_conv(draft, RESCALED);
    const attrs *a = draft_attrs(draft);
    if (a && a->channels_last)
        draft->in[0].shape = with_channels_last(&draft->in[0].shape);
}

const op_def microsoft_q_linear_conv[] = {
    {
        .name = "QLinearConv",
        .summary = "onnx.QLinearConv, whose input and output may have their channels last.",
        .notes = RESCALED_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_conv_in_either_layout",
        .inputs =
            PORTS({"x"}, {"x_scale", TYPE_W, PORT_VALUE}, {"x_zero_point", TYPE_T, PORT_VALUE},
                  {"w", TYPE_U, .doc = ONNX_CONV_WEIGHTS_DOC}, {"w_scale", TYPE_W, PORT_VALUE},
                  {"w_zero_point", TYPE_U, PORT_VALUE}, {"y_scale", TYPE_W, PORT_VALUE},
                  {"y_zero_point", TYPE_V, PORT_VALUE}, {"B", TYPE_X, PORT_OPTIONAL}),
        .outputs = PORTS({"y", TYPE_V}),
        .types = {[TYPE_T] = {ONNX_BYTES},
                  [TYPE_U] = {ONNX_BYTES},
                  [TYPE_V] = {ONNX_BYTES},
                  [TYPE_W] = {ON_F32},
                  [TYPE_X] = {ON_I32}},
        .attrs = ATTRS(attrs, ONNX_CONV_ATTRS, CHANNELS_LAST_ATTR(attrs)),
        .rescales = true,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
