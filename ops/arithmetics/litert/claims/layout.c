/* The operators that move or pick elements. LiteRT has them in more datatypes than TensorFlow Lite.
 */
#include "ops/dialects/tflite/shared/layout.h"
#include "ops/core/claim.h"
#include "ops/families/reduce.h"

static bool prepare_arg_max(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    arg_spec spec = {.nan_gives_way = true};
    return resolve_node_axis(ctx, node, &spec.axis) && arg_plan(ctx, node, plan, spec);
}

const op_claim litert_layout_claims[] = {
    {"tflite.ARG_MAX", .prepare = prepare_arg_max},
    {"tflite.CONCATENATION", .types = {TFLITE_NUMBERS | ON_BOOL | ON_U32 | ON_F16}},
    {"tflite.PAD", .types = {TFLITE_NUMBERS | ON_BOOL | ON_F16, ON_BOOL | ON_SIGNED}},
    {"tflite.RESIZE_NEAREST_NEIGHBOR",
     .types = {ON_F32 | TFLITE_CODES | ON_BOOL | ON_I32 | ON_U16 | ON_U32 | ON_F16}},
    {"tflite.STRIDED_SLICE", .types = {ON_ALL | ON_BYTES}},
    {"tflite.TRANSPOSE", .types = {ON_ALL}},
    {0},
};
