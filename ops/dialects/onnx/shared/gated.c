#include "ops/dialects/onnx/shared/gated.h"

#include "ops/families/lanes.h"
#include "ops/families/shape_rules.h"
#include "ops/kernels/arithmetic.h"

typedef struct {
    row_fn *gate, *multiply;
    real_args gate_args;
    size_t element_size;
} gated_args;

/* The gates need room of their own, since the output may lie over B. */
static void gated_row(const row *r)
{
    enum { PIECE = 256 };
    const gated_args *g = r->args;
    union {
        float floats[PIECE];
        double doubles[PIECE];
    } gates;
    for (size_t first = 0; first < r->count; first += PIECE) {
        const size_t count = smaller(PIECE, r->count - first), skip = first * g->element_size;
        g->gate(&(row){count, {(const char *)r->in[0] + skip}, &gates, &g->gate_args});
        g->multiply(&(row){count, {&gates, (const char *)r->in[1] + skip}, (char *)r->out + skip});
    }
}

bool onnx_infer_gated(op_ctx *ctx, op_node *node)
{
    return require_shaped(ctx, &node->in[1], node->in[0].shape, "the shape of A") &&
           onnx_infer_inexact(ctx, node);
}

bool onnx_gated_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *gate,
                     real_args args)
{
    const dtype lane = float_lane(node->in[0].dtype);
    const gated_args gated = {gate->on[lane], KERNEL(ctx->isa, multiply)->on[lane], args,
                              dtype_size(lane)};
    const elementwise_spec spec = {
        .row = gated_row,
        .result_lane = lane,
        .operands = {{&node->in[0], .lane = lane}, {&node->in[1], .lane = lane}},
        ARGS(gated)};
    return elementwise_plan(ctx, node, plan, &spec);
}

void onnx_propose_gated(op_draft *draft)
{
    draft_values(draft, &draft->in[0], -6, 6);
    draft_values(draft, &draft->in[1], -2, 2);
}
