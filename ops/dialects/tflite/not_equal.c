#include "ops/dialects/tflite/shared/comparison.h"

const op_def tflite_not_equal[] = {
    {
        .name = "NOT_EQUAL",
        .summary = "input1 != input2, with broadcasting.",
        .verified = TFLITE_RUN,
        .meaning = "not_equal",
        .notes = COMPARISON_NOTES "With a NaN it is true.",
        .inputs = PORTS({"input1"}, {"input2"}),
        .outputs = PORTS({"output", TYPE_U}),
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_BYTES | ON_I32 | ON_I64 | ON_BOOL | ON_BYTES,
                          .quantized = TFLITE_BYTES,
                          .may_be_quantized = ON_I16},
        .types[TYPE_U].accepted = ON_BOOL,
        .variant = IS_NOT_EQUAL,
        .rescales = true,
        .infer = infer_broadcast,
        .prepare = prepare_comparison,
        .propose = propose_comparison,
    },
    {0},
};
