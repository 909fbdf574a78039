#include "ops/dialects/tflite/shared/layout.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    return tflite_require_plain_slice(ctx, node, "luci-interpreter") &&
           tflite_infer_slice(ctx, node);
}

const op_def circle_strided_slice[] = {
    {
        .name = "StridedSlice",
        TFLITE_STRIDED_SLICE,
        TFLITE_MOVES(ON_F32 | ON_U8 | ON_I32 | ON_I64 | ON_BOOL),
        .attrs = ATTRS(slice_options, TFLITE_SLICE_MASKS),
        .notes = "Unlike tflite.STRIDED_SLICE it needs one entry for each axis, and refuses "
                 "ellipsis_mask and new_axis_mask.",
        .verified = CIRCLE_STAND_IN_RUN,
        .infer = infer,
    },
    {0},
};
