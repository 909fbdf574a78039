#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/points.h"

typedef struct {
    float bias, lambd;
} attrs;

static real_sum shrunk(const point *p)
{
    const attrs *a = p->node->attrs;
    const double x = tensor_real(&p->node->in[0], p->index);
    return one_term(x < -a->lambd ? x + a->bias : x > a->lambd ? x - a->bias : 0);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return points_plan(ctx, plan, &(point_spec){shrunk});
}

static void propose(op_draft *draft)
{
    if (dtype_is_integer(draft->in[0].dtype))
        draft_values(draft, &draft->in[0], -100, 100);
}

const op_def onnx_shrink[] = ONNX_VERSIONS(
    (SINCE(9, ONNX_NUMBERS)), .name = "Shrink",
    .summary = "input + bias below -lambd, input - bias above lambd, and 0 between.",
    .notes = "Computed in FP64. NaN gives 0. An integer result goes toward zero, and saturates.",
    .verified = ONNX_VERIFIED, .meaning = "shrink", .inputs = PORTS({"input"}),
    .outputs = PORTS({"output"}),
    .attrs = ATTRS(attrs,
                   {ATTR(attrs, bias, ATTR_F32), .fallback = "0", .samples = "0.5|0|1.5",
                    .doc = "How far a value moves toward zero."},
                   {ATTR(attrs, lambd, ATTR_F32), .fallback = "0.5", .samples = "1.5|0.5|3",
                    .doc = "The largest magnitude that becomes 0."}),
    .tolerance = WITHIN_ULPS(1), .infer = infer_like_input, .prepare = prepare, .propose = propose);
