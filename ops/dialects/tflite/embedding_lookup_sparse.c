#include <inttypes.h>

#include "ops/core/cancel.h"
#include "ops/dialects/tflite/shared/moves.h"
#include "ops/families/blocks.h"
#include "ops/families/clearing.h"

enum { IDS, INDICES, DENSE_SHAPE, WEIGHTS, PARAMS };
enum { COMBINE_SUM, COMBINE_MEAN, COMBINE_SQRTN };

typedef struct {
    int combiner;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    const int_argument sizes = argument_named(node, "dense_shape");
    tensor *out = node->out;
    shape dense;
    if (!require_rank_between(ctx, &in[IDS], 1, 1) ||
        !require_rank_between(ctx, &in[PARAMS], 2, MAX_RANK) ||
        !require_rank_between(ctx, &in[DENSE_SHAPE], 1, 1) ||
        !argument_as_shape(ctx, out, &sizes, 0, &dense))
        return false;
    if (dense.rank == 0)
        return fail_shape(ctx, &in[DENSE_SHAPE], "dense_shape is empty; give at least one size");
    const int64_t count = in[IDS].shape.rank == 1 ? in[IDS].shape.dims[0] : SIZE_UNKNOWN;
    const int64_t rank = dense.rank == RANK_UNKNOWN ? SIZE_UNKNOWN : dense.rank;
    if (!require_shape(ctx, &in[WEIGHTS], &(shape){1, {count}}, "one for each of ids") ||
        !require_shape(ctx, &in[INDICES], &(shape){2, {count, rank}},
                       "a place in dense_shape for each of ids"))
        return false;
    const shape *params = &in[PARAMS].shape;
    if (dense.rank == RANK_UNKNOWN || params->rank == RANK_UNKNOWN)
        return true;
    node->work = (double)tensor_count(&in[IDS]) * (double)shape_product(params, 1, params->rank);
    out->shape.rank = 0;
    return append_axes(ctx, out, &dense, 0, dense.rank - 1) &&
           append_axes(ctx, out, params, 1, params->rank);
}

/* The row of the output that entry `entry` adds to. */
static bool find_bucket(op_ctx *ctx, const op_node *node, size_t entry, size_t *bucket)
{
    const size_t rank = tensor_count(&node->in[DENSE_SHAPE]);
    *bucket = 0;
    for (size_t axis = 0; axis + 1 < rank; axis++) {
        const int64_t size = node->out->shape.dims[axis];
        int64_t index;
        if (!read_position(ctx, &node->in[INDICES], entry * rank + axis, size, &index))
            return false;
        *bucket = *bucket * (size_t)size + (size_t)index;
    }
    return true;
}

/* Entries in a row that go to one bucket. */
typedef struct {
    float *bucket; /* NULL before the first */
    float weights, squares;
} entry_run;

static void finish_run(const op_node *node, const entry_run *run, size_t length)
{
    const int combiner = ((const attrs *)node->attrs)->combiner;
    const float divisor = combiner == COMBINE_SUM    ? 1
                          : combiner == COMBINE_MEAN ? run->weights
                                                     : sqrtf(run->squares);
    for (size_t i = 0; run->bucket && i < length; i++)
        run->bucket[i] = settled_f32(run->bucket[i] / divisor);
}

static void add_weighted(float *restrict sums, const float *restrict values, float weight,
                         size_t length)
{
    for (size_t i = 0; i < length; i++)
        sums[i] += values[i] * weight;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *params = &node->in[PARAMS];
    const size_t length = shape_product(&params->shape, 1, params->shape.rank);
    if (!clear_tensor(ctx, node->out))
        return false;
    entry_run run = {0};
    pacer pace = {ctx};
    for (size_t i = 0; i < tensor_count(node->in) && keep_going(&pace, length); i++) {
        int64_t id;
        size_t bucket;
        if (!read_position(ctx, &node->in[IDS], i, params->shape.dims[0], &id) ||
            !find_bucket(ctx, node, i, &bucket))
            return false;
        float *sums = (float *)node->out->data + bucket * length;
        if (!run.bucket || sums != run.bucket) {
            finish_run(node, &run, length);
            run = (entry_run){sums};
        }
        const float weight = ((const float *)node->in[WEIGHTS].data)[i];
        run.weights += weight;
        run.squares += weight * weight;
        add_weighted(sums, (const float *)params->data + (size_t)id * length, weight, length);
    }
    finish_run(node, &run, length);
    return ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    tensor *in = draft->in;
    const shape dense = draft_shape(draft, 1, 3);
    const int64_t count = draft_size(draft);
    in[PARAMS].shape = draft_shape(draft, 2, 3);
    in[IDS].shape = in[WEIGHTS].shape = (shape){1, {count}};
    in[INDICES].shape = (shape){2, {count, dense.rank}};
    draft_argument(draft, "dense_shape", dense.dims, (size_t)dense.rank);
    draft_coordinates(draft, &in[INDICES], &dense, dense.rank);
    draft_values(draft, &in[IDS], 0, (double)in[PARAMS].shape.dims[0] - 1);
    draft_values(draft, &in[WEIGHTS], 0.25, 2);
    draft_values(draft, &in[PARAMS], -4, 4);
}

const op_def tflite_embedding_lookup_sparse[] = {
    {
        .name = "EMBEDDING_LOOKUP_SPARSE",
        .summary = "Weighted sums of rows of params, one for each line of a sparse tensor of ids.",
        .notes = "The terms are added in their order. A sum is divided after each run of entries "
                 "that go to it, so entries that are not sorted divide it more than once, as in "
                 "the kernel. An id or an index out of range is refused.",
        .verified = TFLITE_RUN,
        .meaning = "sparse_embedding",
        .inputs = PORTS({"ids", TYPE_U}, {"indices", TYPE_U, 0, "Where each of ids lies."},
                        {"dense_shape", TYPE_U, PORT_VALUE, "Its last axis is summed over."},
                        {"weights"}, {"params"}),
        .outputs = PORTS({"output"}),
        .types = {[TYPE_T] = {ON_F32}, [TYPE_U] = {ON_I32}},
        .attrs = ATTRS(attrs, {ATTR(attrs, combiner, ATTR_ENUM),
                               .names = NAMES("SUM", "MEAN", "SQRTN"), .fallback = "SUM",
                               .doc = "MEAN divides by the sum of the weights, and SQRTN by the "
                                      "root of the sum of their squares."}),
        .tolerance = WITHIN(1e-5, 1e-5),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
