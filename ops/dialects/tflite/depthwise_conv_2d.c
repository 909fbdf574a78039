#include "ops/dialects/tflite/shared/layer.h"

LAYER_HOOKS(tflite, DEPTHWISE_CONV)

const op_def tflite_depthwise_conv_2d[] = {
    {
        .name = "DEPTHWISE_CONV_2D",
        .summary = "Convolves each channel of an NHWC input with filters of its own, plus a bias.",
        .notes = "The shapes decide the depth multiplier, whatever the attribute "
                 "says. " TFLITE_LAYER_NOTES,
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "depthwise_conv",
        .inputs = DEPTHWISE_CONV_PORTS,
        .outputs = PORTS({"output"}),
        .types = {LAYER_TYPES(TFLITE_CODES, TFLITE_BYTES)},
        .attrs = ATTRS(layer_attrs, CONV_ATTRS, DEPTH_MULTIPLIER_ATTR),
        .types[TYPE_T].in_micro = MICRO_USUAL,
        .lacks = LACKS({IN_MICRO, {ON_I8, ON_I8}, ON_U8}, {OUTSIDE_MICRO, {ON_F32, ON_I8}}),
        .arithmetics = TFLITE_ARITHMETICS,
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
