#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/families/division.h"
#include "ops/kernels/arithmetic.h"

enum { FLOORED_FLOATS_OPSET = 28 };

typedef struct {
    bool fmod;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    if (!((const attrs *)node->attrs)->fmod && dtype_in(node->in[0].dtype, ON_FLOATS) &&
        node->def->since < FLOORED_FLOATS_OPSET)
        return fail_attribute(ctx, "fmod",
                              "fmod is 0, but A is %s; give fmod 1, or opset 28 or later",
                              dtype_name(node->in[0].dtype));
    return infer_broadcast(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    bool truncates = ((const attrs *)node->attrs)->fmod;
    return division_plan(ctx, node, plan,
                         truncates ? KERNEL(ctx->isa, truncated_remainder)
                                   : KERNEL(ctx->isa, floored_remainder));
}

const op_def onnx_mod[] = ONNX_VERSIONS(
    (SINCE(10, ONNX_NUMBERS), SINCE(13, ONNX_NUMBERS | ON_BF16),
     SINCE(FLOORED_FLOATS_OPSET, ONNX_NUMBERS | ON_BF16)),
    .name = "Mod", .summary = "The remainder of A / B, with B's sign or, under fmod, A's.",
    .notes = "Floats need fmod 1 before opset 28. An integer zero divisor is refused, and the "
             "lowest value modulo -1 is 0.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "mod", .inputs = PORTS({"A"}, {"B"}),
    .outputs = PORTS({"C"}),
    .attrs =
        ATTRS(attrs, {ATTR(attrs, fmod, ATTR_BOOL), .fallback = "0",
                      .doc = "0 floors the quotient, as Python does; 1 truncates it, as C does."}),
    .infer = infer, .prepare = prepare, .propose = propose_division);
