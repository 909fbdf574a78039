#include "ops/dialects/tflite/shared/layer.h"

LAYER_HOOKS(tflite, FULLY_CONNECTED)

const op_def tflite_fully_connected[] = {
    {
        .name = "FULLY_CONNECTED",
        .summary = "Multiplies each row of the input by the transposed filter, plus a bias.",
        .notes = "The litert arithmetic rounds the FP64 product of the sum and the "
                 "ratio. " TFLITE_LAYER_NOTES,
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "fully_connected",
        .inputs = PORTS({"input", TYPE_T, .doc = "Read as rows of the filter's length."},
                        FILTER_PORT("[output channels, row length]"), BIAS_PORT),
        .outputs = PORTS({"output"}),
        .types = {LAYER_TYPES(TFLITE_CODES, TFLITE_BYTES)},
        .attrs = ATTRS(layer_attrs, FULLY_CONNECTED_ATTRS, QUANTIZED_BIAS_TYPE_ATTR),
        .types[TYPE_T].in_micro = MICRO_USUAL,
        .lacks =
            LACKS({OUTSIDE_MICRO, {ON_F32, ON_I8}}, {OUTSIDE_MICRO & ~IN_LITERT, {ON_F32, ON_U8}},
                  {OUTSIDE_MICRO, {ON_U8, ON_U8}, ON_I16}, {IN_LITERT, {ON_I16, ON_I16}}),
        .arithmetics = TFLITE_ARITHMETICS,
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
