#include "ops/dialects/tflite/shared/layer.h"

LAYER_HOOKS(tflite, CONV)

const op_def tflite_conv_2d[] = {
    {
        .name = "CONV_2D",
        .summary = "Two-dimensional convolution of an NHWC input, plus a bias.",
        .notes = "A filter with fewer channels than the input makes groups. Only the micro "
                 "arithmetic runs without a bias. " TFLITE_LAYER_NOTES,
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "conv",
        .inputs = CONV_PORTS,
        .outputs = PORTS({"output"}),
        .types = {LAYER_TYPES(TFLITE_CODES, TFLITE_BYTES)},
        .attrs = ATTRS(layer_attrs, CONV_ATTRS, QUANTIZED_BIAS_TYPE_ATTR),
        .types[TYPE_T].in_micro = MICRO_USUAL,
        .lacks = LACKS({OUTSIDE_MICRO, {ON_F32, TFLITE_BYTES}}),
        .arithmetics = TFLITE_ARITHMETICS,
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
