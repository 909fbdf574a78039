#include "ops/dialects/tflite/shared/shaping.h"

typedef struct {
    int64_t values_count, axis;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_one_quantization(ctx, node) && tflite_prepare_pack(ctx, node, plan);
}

const op_def circle_pack[] = {
    {
        .name = "Pack",
        .summary = "Stacks tensors of one shape along a new axis.",
        .notes = "All tensors must be quantized alike.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "stack",
        .inputs = PORTS({"input", TYPE_T, PORT_VARIADIC}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = TFLITE_NUMBERS, .may_be_quantized = TFLITE_CODES},
        .attrs = ATTRS(
            attrs,
            {ATTR(attrs, values_count, ATTR_INT), .optional = true,
             .doc = "If given, the number of inputs."},
            {ATTR(attrs, axis, ATTR_INT), .fallback = "0", .doc = "The new axis, in the output."}),
        .infer = tflite_infer_pack,
        .prepare = prepare,
        .propose = tflite_propose_pack,
    },
    {0},
};
