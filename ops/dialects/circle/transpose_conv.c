#include "ops/dialects/circle/shared/layer.h"

LAYER_HOOKS(circle, TRANSPOSE_CONV)

const op_def circle_transpose_conv[] = {
    {
        .name = "TransposeConv",
        .summary =
            "Adds each input pixel's product with the filter into an output of the given shape.",
        .notes = CIRCLE_CONV_NOTES "It has neither INT8 nor a fused activation. " SUM_NOTES,
        .verified = CIRCLE_CONV_VERIFIED,
        .meaning = "conv_transpose",
        .inputs = TRANSPOSE_CONV_PORTS,
        .outputs = PORTS({"output"}),
        .types = {LAYER_TYPES(ON_U8 | ON_I16, ON_U8 | ON_I16), [TYPE_W] = {.accepted = ON_I32}},
        .attrs = ATTRS(layer_attrs, TFLITE_WINDOW_ATTRS(layer_attrs),
                       FUSED_ACTIVATION_ATTR(layer_attrs), QUANTIZED_BIAS_TYPE_ATTR),
        .arithmetics = HAS_CUSTOM,
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
