#include "ops/dialects/tflite/shared/normalization.h"

const op_def circle_l2_normalization[] = {
    {
        .name = "L2Normalization",
        .summary = "Divides each row of the last axis by its Euclidean length.",
        .notes = "ONE's own name for it is L2Normalize. The length is at least 1e-6. UINT8 gives"
                 " scale 1/128 and zero point 128.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "l2_normalization",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_U8, .quantized = ON_U8},
        .attrs = ATTRS(fused_attrs, {ATTR(fused_attrs, fused_activation_function, ATTR_ENUM),
                                     .names = NAMES("NONE"), .fallback = "NONE",
                                     .doc = "The kernel has no other."}),
        .rescales = true,
        .infer = tflite_infer_l2_normalization,
        .prepare = tflite_prepare_l2_normalization,
    },
    {0},
};
