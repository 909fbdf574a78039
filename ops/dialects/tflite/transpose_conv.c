#include "ops/dialects/tflite/shared/layer.h"

LAYER_HOOKS(tflite, TRANSPOSE_CONV)

const op_def tflite_transpose_conv[] = {
    {
        .name = "TRANSPOSE_CONV",
        .summary =
            "Adds each input pixel's product with the filter into an output of the given shape.",
        .notes = "The padding is that of the CONV_2D which takes the output back to the "
                 "input. " TFLITE_LAYER_NOTES,
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "conv_transpose",
        .inputs = TRANSPOSE_CONV_PORTS,
        .outputs = PORTS({"output"}),
        .types = {LAYER_TYPES(TFLITE_CODES, TFLITE_BYTES), [TYPE_W] = {.accepted = ON_I32}},
        .attrs = ATTRS(layer_attrs, TFLITE_WINDOW_ATTRS(layer_attrs),
                       FUSED_ACTIVATION_ATTR(layer_attrs), QUANTIZED_BIAS_TYPE_ATTR),
        .types[TYPE_T].in_micro = MICRO_USUAL,
        .lacks = LACKS({IN_MICRO, {ON_ALL & ~ON_I32}}, {OUTSIDE_MICRO, {[1] = ON_I8, ON_F32}}),
        .arithmetics = TFLITE_ARITHMETICS,
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
