#include "ops/dialects/tflite/shared/shaping.h"

typedef struct {
    int64_t num, axis;
} attrs;

const op_def circle_unpack[] = {
    {
        .name = "Unpack",
        .summary = "Gives each position of one axis as a tensor without that axis.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "unstack",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_T, PORT_VARIADIC | PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8, .may_be_quantized = ON_U8},
        .attrs =
            ATTRS(attrs,
                  {ATTR(attrs, num, ATTR_INT), .min = 1, .max = INT32_MAX,
                   .doc = "The number of outputs, which is the axis's size."},
                  {ATTR(attrs, axis, ATTR_INT), .fallback = "0", .doc = "The axis to take apart."}),
        .count_outputs = tflite_count_unpacked,
        .infer = tflite_infer_unpack,
        .prepare = tflite_prepare_unpack,
        .propose = tflite_propose_unpack,
    },
    {0},
};
