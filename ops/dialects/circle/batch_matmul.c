#include "ops/dialects/circle/shared/layer.h"

LAYER_HOOKS(circle, BATCH_MATMUL)

const op_def circle_batch_matmul[] = {
    {
        .name = "BatchMatMul",
        .summary = "Matrix product over the last two axes; the others broadcast.",
        .notes = SUM_NOTES,
        .verified = CIRCLE_STAND_IN_RUN,
        .meaning = "matmul",
        .inputs = PORTS({"input1"}, {"input2"}),
        .outputs = PORTS({"output"}),
        .types = {[TYPE_T] = {.accepted = ON_F32}},
        .attrs = ATTRS(layer_attrs, BATCH_MATMUL_ATTRS),
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
