#include "ops/dialects/tflite/shared/comparison.h"
#include "ops/dialects/tflite/shared/layout.h"

const op_def tflite_equal[] = {
    {
        .name = "EQUAL",
        .summary = "input1 == input2, with broadcasting.",
        .verified = TFLITE_RUN,
        .meaning = "equal",
        .notes = COMPARISON_NOTES "With a NaN it is false.",
        .inputs = PORTS({"input1"}, {"input2"}),
        .outputs = PORTS({"output", TYPE_U}),
        .types[TYPE_T] = {.accepted = TFLITE_NUMBERS | ON_BOOL | ON_BYTES,
                          .quantized = TFLITE_BYTES,
                          .may_be_quantized = ON_I16},
        .types[TYPE_U].accepted = ON_BOOL,
        .variant = IS_EQUAL,
        .rescales = true,
        .infer = infer_broadcast,
        .prepare = prepare_comparison,
        .propose = propose_comparison,
    },
    {0},
};
