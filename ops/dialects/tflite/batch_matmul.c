#include "ops/dialects/tflite/shared/layer.h"

LAYER_HOOKS(tflite, BATCH_MATMUL)

const op_def tflite_batch_matmul[] = {
    {
        .name = "BATCH_MATMUL",
        .summary = "Matrix product over the last two axes; the others broadcast.",
        .notes = "TensorFlow Lite 2.19.1 scrambles some broadcasts with adj_x; opserve gives the "
                 "product. " SUM_NOTES,
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "matmul",
        .inputs = PORTS({"input1"}, {"input2", TYPE_U}),
        .outputs = PORTS({"output"}),
        .types = {[TYPE_T] = {.accepted = ON_F32 | ON_I8 | ON_I16, .quantized = ON_I8 | ON_I16},
                  [TYPE_U] = {.accepted = ON_F32 | ON_I8 | ON_I16, .quantized = ON_I8 | ON_I16}},
        .attrs = ATTRS(layer_attrs, BATCH_MATMUL_ATTRS),
        .lacks = LACKS({OUTSIDE_MICRO, {ON_F32, ON_I8}}, {OUTSIDE_MICRO, {ON_I8, ON_I8}, ON_I32},
                       {IN_LITERT, {ON_I16, ON_I8}}),
        .arithmetics = TFLITE_ARITHMETICS,
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
