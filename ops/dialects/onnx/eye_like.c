#include "ops/dialects/onnx/shared/stated_dtype.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"

typedef struct {
    int dtype;
    int64_t k;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    return require_rank_between(ctx, &node->in[0], 2, 2) && infer_like_input(ctx, node) &&
           onnx_infer_stated_dtype(ctx, node, ((const attrs *)node->attrs)->dtype);
}

static real_sum on_diagonal(const point *p)
{
    return (real_sum){p->at[1] - p->at[0] == ((const attrs *)p->node->attrs)->k};
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return points_plan(ctx, plan, &(point_spec){on_diagonal});
}

static void propose(op_draft *draft)
{
    draft->in[0].shape = draft_shape(draft, 2, 2);
}

const op_def onnx_eye_like[] = ONNX_VERSIONS(
    (SINCE(9, ONNX_TENSORS, .types[TYPE_U].accepted = ONNX_TENSORS),
     SINCE(22, ON_ALL, .types[TYPE_U].accepted = ON_ALL)),
    .name = "EyeLike", .summary = "A matrix of the input's shape, with ones on one diagonal.",
    .verified = ONNX_VERIFIED, .meaning = "eye_like",
    .inputs = PORTS({"input", TYPE_T, PORT_SHAPE_ONLY}), .outputs = PORTS({"output", TYPE_U}),
    .attrs = ATTRS(attrs, ONNX_STATED_DTYPE(attrs, "FLOAT|INT32|DOUBLE|INT64"),
                   {ATTR(attrs, k, ATTR_INT), .fallback = "0", .samples = "0|1|-2",
                    .doc = "The diagonal: 0 is the main one, 1 the one above."}),
    .infer = infer, .prepare = prepare, .propose = propose);
