#include "ops/families/matmul.h"

#include <inttypes.h>

#include "ops/families/broadcast.h"

/* An operand's axes by their job. `free` is the one that reaches the output. */
typedef struct {
    shape batch;
    int64_t free, depth;
} matrix_axes;

static matrix_axes axes_of(const shape *s, bool depth_is_last)
{
    if (s->rank == 1)
        return (matrix_axes){.free = 1, .depth = s->dims[0]};
    matrix_axes axes = {*s, s->dims[s->rank - 1 - depth_is_last],
                        s->dims[s->rank - 2 + depth_is_last]};
    axes.batch.rank -= 2;
    return axes;
}

bool matmul_infer(op_ctx *ctx, op_node *node, const matmul *m, const tensor *bias)
{
    const tensor *left = &node->in[m->left_port], *right = &node->in[m->right_port];
    const tensor *scalar = left->shape.rank == 0 ? left : right;
    if (scalar->shape.rank == 0)
        return fail_shape(ctx, scalar, "%s is a scalar; give rank 1 or more", scalar->name);
    if (left->shape.rank == RANK_UNKNOWN || right->shape.rank == RANK_UNKNOWN)
        return true;
    matrix_axes a = axes_of(&left->shape, !m->transposes_left);
    matrix_axes b = axes_of(&right->shape, m->transposes_right);
    if (sizes_differ(a.depth, b.depth))
        return fail_shape(ctx, right,
                          "%s %s is summed over %" PRId64 " values, but %s %s over %" PRId64
                          "; give equal sizes, or transpose one",
                          left->name, shape_phrase(&left->shape).text, a.depth, right->name,
                          shape_phrase(&right->shape).text, b.depth);
    shape *out = &node->out[0].shape;
    int64_t clash[2];
    if (!broadcast_shapes(&a.batch, &b.batch, out, clash))
        return fail_shape(ctx, right,
                          "the batch axes of %s %s and %s %s do not broadcast: %" PRId64
                          " meets %" PRId64 "; give equal sizes, or 1",
                          left->name, shape_phrase(&left->shape).text, right->name,
                          shape_phrase(&right->shape).text, clash[0], clash[1]);
    if (left->shape.rank > 1)
        out->dims[out->rank++] = a.free;
    if (right->shape.rank > 1)
        out->dims[out->rank++] = b.free;
    contraction_estimate(ctx, node, left, right, bias,
                         a.depth == SIZE_UNKNOWN ? 1 : (double)a.depth);
    return true;
}

contraction matrix_contraction(const matmul *m, int64_t rows, int64_t depth, int64_t columns)
{
    size_t r = (size_t)rows, d = (size_t)depth, c = (size_t)columns;
    return (contraction){
        .groups = 1,
        .depth = d,
        .columns = c,
        .window =
            {1, .axes = {{.input = rows, .kernel = 1, .stride = 1, .dilation = 1, .output = rows}}},
        .input = {m->left_port, .step = {.batch = r * d,
                                         .position = m->transposes_left ? 1 : d,
                                         .depth = m->transposes_left ? r : 1}},
        .weights = {m->right_port, .step = {.batch = d * c,
                                            .depth = m->transposes_right ? 1 : c,
                                            .column = m->transposes_right ? d : 1}},
        .output = {.batch = r * c, .group = c, .position = c, .column = 1}};
}

contraction matmul_contraction(const op_node *node, const matmul *m)
{
    matrix_axes a = axes_of(&node->in[m->left_port].shape, !m->transposes_left);
    matrix_axes b = axes_of(&node->in[m->right_port].shape, m->transposes_right);
    /* Matrices that share their weights are one tall matrix. */
    if (shape_count(&b.batch) == 1 && !m->transposes_left)
        return matrix_contraction(m, (int64_t)(shape_count(&a.batch) * (size_t)a.free), a.depth,
                                  b.free);
    contraction c = matrix_contraction(m, a.free, a.depth, b.free);
    int64_t clash[2];
    broadcast_shapes(&a.batch, &b.batch, &c.batch, clash);
    c.input.batch = a.batch;
    c.weights.batch = b.batch;
    return c;
}

static shape draft_operand(op_draft *draft, const shape *batch, int rank, int64_t depth,
                           bool depth_is_last)
{
    if (rank == 1)
        return (shape){1, {depth}};
    shape s = {.rank = rank};
    for (int i = 0; i < rank - 2; i++)
        s.dims[i] = rng_one_in(draft->rng, 4) ? 1 : batch->dims[batch->rank - (rank - 2) + i];
    s.dims[rank - 1 - depth_is_last] = draft_size(draft);
    s.dims[rank - 2 + depth_is_last] = depth;
    return s;
}

int64_t draft_matmul(op_draft *draft, const matmul *m, int min_rank, int max_rank)
{
    shape batch = {.rank = MAX_RANK - 2};
    for (int i = 0; i < batch.rank; i++)
        batch.dims[i] =
            rng_between(draft->rng, 1, draft->max_size < 3 ? draft->max_size : 2 + i % 2);
    int ranks[2];
    for (int i = 0; i < 2; i++) {
        ranks[i] = draft_shape(draft, min_rank, max_rank).rank;
        if (ranks[i] == 1)
            ranks[i] = draft_shape(draft, min_rank, max_rank).rank;
    }
    int64_t depth = draft_size(draft);
    draft->in[m->left_port].shape =
        draft_operand(draft, &batch, ranks[0], depth, !m->transposes_left);
    draft->in[m->right_port].shape =
        draft_operand(draft, &batch, ranks[1], depth, m->transposes_right);
    return depth;
}
