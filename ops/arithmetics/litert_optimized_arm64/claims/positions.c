/* ARG_MAX and ARG_MIN on rows of floats. The vector loop keeps an extreme for each of its lanes. If
 * a lane has met nothing but NaN, all of them are lost, and only the row's tail is searched. */
#include <math.h>

#include "ops/arithmetics/takes.h"
#include "ops/families/reduce.h"

enum { LANES = 4 };

typedef struct {
    op_plan whole_rows;
    arg_spec spec;
} search;

static bool has_lane_of_nan(const float *row, size_t in_vectors)
{
    for (size_t lane = 0; lane < LANES && lane < in_vectors; lane++) {
        size_t i = lane;
        while (i < in_vectors && isnan(row[i]))
            i += LANES;
        if (i >= in_vectors)
            return true;
    }
    return false;
}

/* 0 if the tail has no number. */
static size_t search_tail(const float *row, size_t first, size_t end, bool seeks_minimum)
{
    size_t position = 0;
    float best = NAN;
    for (size_t i = first; i < end; i++) {
        const bool is_better = isnan(best) || (seeks_minimum ? row[i] < best : row[i] > best);
        if (is_better && !isnan(row[i])) {
            best = row[i];
            position = i;
        }
    }
    return position;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const search *s = state;
    const tensor *in = &node->in[0], *out = &node->out[0];
    if (!s->whole_rows.execute(ctx, node, s->whole_rows.state))
        return false;
    const size_t length = (size_t)in->shape.dims[s->spec.axis],
                 in_vectors = length - length % LANES;
    for (size_t i = 0; i < tensor_count(out); i++) {
        const float *row = (const float *)in->data + i * length;
        if (has_lane_of_nan(row, in_vectors))
            element_set_bits(out->dtype, out->data, i,
                             search_tail(row, in_vectors, length, s->spec.seeks_minimum));
    }
    return true;
}

static bool plan_search(op_ctx *ctx, const op_node *node, op_plan *plan, bool seeks_minimum)
{
    const shape *in = &node->in[0].shape;
    search s = {.spec = {.seeks_minimum = seeks_minimum, .nan_gives_way = true}};
    if (!resolve_node_axis(ctx, node, &s.spec.axis) || !arg_plan(ctx, node, plan, s.spec))
        return false;
    if (shape_product(in, s.spec.axis + 1, in->rank) != 1)
        return true;
    s.whole_rows = *plan;
    *plan = (op_plan){ctx_copy(ctx, &s, sizeof s), execute};
    return plan->state != NULL;
}

static bool prepare_arg_max(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_search(ctx, node, plan, false);
}

static bool prepare_arg_min(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_search(ctx, node, plan, true);
}

const op_claim litert_optimized_arm64_positions_claims[] = {
    {"tflite.ARG_MAX", .takes = has_floats, .prepare = prepare_arg_max},
    {"tflite.ARG_MIN", .takes = has_floats, .prepare = prepare_arg_min},
    {0},
};
