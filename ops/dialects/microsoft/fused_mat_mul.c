#include "ops/dialects/microsoft/shared/microsoft.h"
#include "ops/families/matmul.h"
#include "ops/families/pipeline.h"
#include "ops/families/strided.h"

enum { A, B, OPERANDS };

typedef struct {
    float alpha;
    bool transA, transB, transBatchA, transBatchB;
} attrs;

static matmul operands(const attrs *a)
{
    return (matmul){A, B, a->transA, a->transB};
}

static bool moves_first_axis(const attrs *a, size_t port)
{
    return port == A ? a->transBatchA : a->transBatchB;
}

/* Puts the first axis before the last. */
static strided_move first_axis_moved(const shape *s)
{
    int order[MAX_RANK];
    for (int axis = 0; axis < s->rank; axis++)
        order[axis] = axis == s->rank - 2 ? 0 : axis == s->rank - 1 ? axis : axis + 1;
    return move_permuted(s, order);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    tensor in[] = {node->in[A], node->in[B]};
    for (size_t i = 0; i < OPERANDS; i++) {
        if (!moves_first_axis(a, i) || in[i].shape.rank == RANK_UNKNOWN)
            continue;
        if (!require_rank_between(ctx, &in[i], 3, MAX_RANK))
            return false;
        in[i].shape = first_axis_moved(&in[i].shape).extent;
    }
    const matmul m = operands(a);
    op_node view = node_with_inputs(node, in, OPERANDS);
    const bool fits = matmul_infer(ctx, &view, &m, NULL);
    node->work = view.work;
    node->tolerance = view.tolerance;
    return fits;
}

static bool product_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    const matmul m = operands(a);
    const contraction c = matmul_contraction(node, &m);
    return float_contraction_plan(ctx, node, plan, &c,
                                  (float_recipe){a->alpha, 1, -INFINITY, INFINITY});
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    if (!a->transBatchA && !a->transBatchB)
        return product_plan(ctx, node, plan);
    pipeline p;
    pipeline_start(&p, ctx, node);
    pipe_value in[] = {A, B};
    for (size_t i = 0; i < OPERANDS; i++) {
        if (!moves_first_axis(a, i))
            continue;
        const strided_move move = first_axis_moved(&node->in[i].shape);
        in[i] = pipeline_scratch(&p, node->in[i].name, node->in[i].dtype, move.extent);
        stage *s = pipeline_add(&p, "transposed", VALUES(i), VALUES(in[i]));
        if (!s || !strided_plan(ctx, &s->plan, &move, 1))
            return false;
    }
    stage *s =
        pipeline_add(&p, "the product", VALUES(in[A], in[B]), VALUES(pipeline_output(&p, 0)));
    if (!s || !product_plan(ctx, &s->node, &s->plan))
        return false;
    s->is_traced = true;
    pipeline_bound_by(&p, s, 1, 0);
    return pipeline_finish(&p, plan);
}

static void propose(op_draft *draft)
{
    if (!rng_one_in(draft->rng, 3)) {
        draft_unset(draft, "transBatchA");
        draft_unset(draft, "transBatchB");
    }
    const attrs *a = draft_attrs(draft);
    if (!a)
        return;
    const matmul m = operands(a);
    /* onnxruntime moves axes only between operands of one rank. */
    const int rank = a->transBatchA || a->transBatchB ? (int)rng_between(draft->rng, 3, 4) : 0;
    draft_matmul(draft, &m, rank > 0 ? rank : 1, rank > 0 ? rank : MAX_RANK);
    for (size_t i = 0; i < OPERANDS; i++)
        for (int turns = rank - 2; moves_first_axis(a, i) && turns > 0; turns--)
            draft->in[i].shape = first_axis_moved(&draft->in[i].shape).extent;
    draft_layer_values(draft, &(layer_draft){&draft->in[A], &draft->in[B]});
}

const op_def microsoft_fused_mat_mul[] = {
    {
        .name = "FusedMatMul",
        .summary = "alpha times the matrix product of A and B, either of which may be transposed.",
        .notes = "With transA and a vector B, onnxruntime reads A as if it were not transposed; "
                 "opserve does not. " SUM_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "fused_matmul",
        .inputs = PORTS({"A"}, {"B"}),
        .outputs = PORTS({"Y"}),
        .types[TYPE_T] = {ON_F32 | ON_F64},
        .attrs = ATTRS(
            attrs,
            {ATTR(attrs, alpha, ATTR_F32), .fallback = "1", .doc = "Scales the product.",
             .samples = "0.5|1|0.17677669|-1.3"},
            {ATTR(attrs, transA, ATTR_BOOL), .fallback = "0", .doc = "Swap A's last two axes."},
            {ATTR(attrs, transB, ATTR_BOOL), .fallback = "0", .doc = "Swap B's last two axes."},
            {ATTR(attrs, transBatchA, ATTR_BOOL), .fallback = "0",
             .doc = "Before that, put A's first axis before its last."},
            {ATTR(attrs, transBatchB, ATTR_BOOL), .fallback = "0", .doc = "The same for B."}),
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
