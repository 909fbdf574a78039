#include "ops/dialects/onnx/shared/narrow.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/dialects/onnx/shared/string_cast.h"
#include "ops/families/cast.h"

enum { USUAL = ON_ALL | ON_BYTES, ANY = USUAL | ON_NARROW };

typedef struct {
    bool saturate;
    int round_mode;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    return onnx_check_narrow(ctx, node) && infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    op_node cast = *node;
    cast.input_count = 1;
    if (node->in[0].dtype == DT_BYTES || node->out[0].dtype == DT_BYTES)
        return string_cast_plan(ctx, &cast, plan);
    if (dtype_in(node->in[0].dtype, ON_NARROW) || dtype_in(node->out[0].dtype, ON_NARROW))
        return narrow_cast_plan(ctx, &cast, plan, a->saturate, (power_rounding)a->round_mode);
    return cast_plan(ctx, &cast, plan);
}

static void propose(op_draft *draft)
{
    draft->in[1].shape = (shape){1, {1}};
    if (draft->in[0].dtype == DT_BYTES)
        draft_numerals(draft, draft->in);
    if (draft->is_example)
        draft->in[1].dtype = draft->out[0].dtype = DT_I32;
}

#define SATURATE                                                                                   \
    {                                                                                              \
        ATTR(attrs, saturate, ATTR_BOOL), .fallback = "1", .samples = "1", .doc = "As in Cast."    \
    }

const op_def onnx_cast_like[] = ONNX_VERSIONS(
    (SINCE(15, USUAL, .types[TYPE_U] = {USUAL}),
     SINCE(19, ANY, .types[TYPE_U] = {ANY}, .attrs = ATTRS(attrs, SATURATE)),
     SINCE(24, ANY, .types[TYPE_U] = {ANY},
           .attrs =
               ATTRS(attrs, SATURATE,
                     {ATTR(attrs, round_mode, ATTR_ENUM), .names = NAMES("up", "down", "nearest"),
                      .fallback = "up", .samples = "up", .doc = "As in Cast."}))),
    .name = "CastLike", .summary = "The input in the datatype of target_type.",
    .notes = "It converts as Cast does. The values of target_type are not read.",
    .verified = ONNX_VERIFIED, .meaning = "cast",
    .inputs = PORTS({"input"}, {"target_type", TYPE_U, PORT_SHAPE_ONLY}),
    .outputs = PORTS({"output", TYPE_U}), .infer = infer, .prepare = prepare, .propose = propose);
