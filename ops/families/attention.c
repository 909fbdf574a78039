#include "ops/families/attention.h"

#include <string.h>

#include "ops/families/lanes.h"
#include "ops/families/matrix_product.h"
#include "ops/kernels/math64.h"
#include "ops/kernels/nan.h"
#include "ops/kernels/normalize.h"

/* So many rows of scores exist at a time, however long the sequence is. */
enum { BLOCK_QUERIES = 256, WORK_PER_SCORE = 16 };

head_view heads_of(const tensor *t, size_t heads)
{
    const size_t last = (size_t)size_from_end(&t->shape, 0);
    head_view view = {t->dtype, t->data, shape_product(&t->shape, 1, t->shape.rank),
                      .position_step = last};
    view.head_step = t->shape.rank == 4 ? shape_product(&t->shape, 2, 4) : last / heads;
    return view;
}

head_view heads_from(const head_view *view, size_t batch, size_t head, size_t position)
{
    head_view rest = *view;
    const size_t first =
        batch * view->batch_step + head * view->head_step + position * view->position_step;
    rest.data = (char *)view->data + first * dtype_size(view->dtype);
    return rest;
}

typedef struct {
    isa set;
    const head_view *from, *to;
    size_t heads, positions, size;
} head_copy;

static void copy_rows(void *state, size_t begin, size_t end, size_t worker)
{
    const head_copy *c = state;
    for (size_t row = begin; row < end; row++) {
        const size_t position = row % c->positions, head = row / c->positions % c->heads;
        const size_t batch = row / c->positions / c->heads;
        lane_convert(c->set, c->from->dtype, c->to->dtype, c->size,
                     heads_from(c->from, batch, head, position).data,
                     heads_from(c->to, batch, head, position).data);
    }
}

bool copy_heads(op_ctx *ctx, const head_view *from, const head_view *to, size_t batches,
                size_t heads, size_t positions, size_t size)
{
    return size == 0 || parallel_for(ctx, batches * heads * positions, size, copy_rows,
                                     &(head_copy){ctx->isa, from, to, heads, positions, size});
}

/* One head's dense matrices, in the lane. `q`, `scores` and `y` hold a block of queries. */
typedef struct {
    const op_ctx *ctx;
    const attention *a;
    dtype lane;
    head_view q, k, v, scores, y;
    attention_row first; /* of the block */
    double *wide;        /* for each worker: a row of scores, then a row of biases */
} head_job;

static void show_scores(const head_job *job, score_stage stage, attention_row row,
                        const double *scores)
{
    const attention *a = job->a;
    if (!a->scores || a->stage != stage)
        return;
    const size_t first = ((row.batch * a->heads + row.head) * a->queries + row.query) * a->keys;
    for (size_t i = 0; i < a->keys; i++)
        element_set_real(a->scores->dtype, a->scores->data, first + i, settled_f64(scores[i]));
}

/* False if the row may attend to no key. */
static bool add_bias(const attention *a, attention_row row, double *scores, double *bias)
{
    if (!a->bias)
        return true;
    a->bias(a->args, row, bias);
    bool is_open = false;
    for (size_t i = 0; i < a->keys; i++) {
        scores[i] += bias[i];
        is_open |= bias[i] != -INFINITY;
    }
    return is_open;
}

/* Turns one row of products into weights, in place. */
static void weigh_row(const head_job *job, attention_row row, void *products, double *scores,
                      pacer *pace)
{
    const attention *a = job->a;
    const isa set = job->ctx->isa;
    lane_convert(set, job->lane, DT_F64, a->keys, products, scores);
    for (size_t i = 0; i < a->keys; i++)
        scores[i] *= a->scale;
    show_scores(job, SCORES_SCALED, row, scores);
    for (size_t i = 0; a->softcap > 0 && i < a->keys && keep_going(pace, 1); i++)
        scores[i] = a->softcap * tanh_f64(scores[i] / a->softcap);
    show_scores(job, SCORES_CAPPED, row, scores);
    const bool is_open = add_bias(a, row, scores, scores + a->keys);
    show_scores(job, SCORES_BIASED, row, scores);
    lane_convert(set, DT_F64, job->lane, a->keys, scores, products);
    if (is_open)
        KERNEL(set, normalize)->on[job->lane].softmax(products, products, a->keys, 1, pace);
    else
        memset(products, 0, a->keys * dtype_size(job->lane));
    if (a->scores && a->stage == SCORES_NORMALIZED)
        lane_convert(set, job->lane, DT_F64, a->keys, products, scores);
    show_scores(job, SCORES_NORMALIZED, row, scores);
}

static void weigh_rows(void *state, size_t begin, size_t end, size_t worker)
{
    const head_job *job = state;
    pacer pace = {job->ctx};
    for (size_t i = begin; i < end; i++) {
        attention_row row = job->first;
        row.query += i;
        weigh_row(job, row, heads_from(&job->scores, 0, 0, i).data,
                  job->wide + worker * 2 * job->a->keys, &pace);
    }
}

static bool attend_block(op_ctx *ctx, const op_node *node, head_job *job)
{
    const attention *a = job->a;
    const attention_row at = job->first;
    const size_t rows = smaller(BLOCK_QUERIES, a->queries - at.query);
    const head_view q = heads_from(&a->q, at.batch, at.head, at.query);
    const head_view y = heads_from(&a->y, at.batch, at.head, at.query);
    const matrix_sizes by_keys = {job->lane, 1, rows, a->head_size, a->keys, true};
    const matrix_sizes by_values = {job->lane, 1, rows, a->keys, a->value_size, false};
    return copy_heads(ctx, &q, &job->q, 1, 1, rows, a->head_size) &&
           multiply_matrices(ctx, node, &by_keys, job->q.data, job->k.data, job->scores.data) &&
           (a->keys == 0 || parallel_for(ctx, rows, WORK_PER_SCORE * a->keys, weigh_rows, job)) &&
           multiply_matrices(ctx, node, &by_values, job->scores.data, job->v.data, job->y.data) &&
           copy_heads(ctx, &job->y, &y, 1, 1, rows, a->value_size);
}

static bool attend_head(op_ctx *ctx, const op_node *node, head_job *job, size_t batch, size_t head)
{
    const attention *a = job->a;
    const size_t sharers = a->heads / a->key_heads;
    const head_view k = heads_from(&a->k, batch, head / sharers, 0);
    const head_view v = heads_from(&a->v, batch, head / sharers, 0);
    if (head % sharers == 0 && !(copy_heads(ctx, &k, &job->k, 1, 1, a->keys, a->head_size) &&
                                 copy_heads(ctx, &v, &job->v, 1, 1, a->keys, a->value_size)))
        return false;
    for (size_t query = 0; query < a->queries; query += BLOCK_QUERIES) {
        job->first = (attention_row){batch, head, query};
        if (!attend_block(ctx, node, job))
            return false;
    }
    return true;
}

static bool allocate_rows(op_ctx *ctx, dtype lane, size_t rows, size_t size, head_view *view)
{
    tensor t = {.dtype = lane, .shape = {2, {(int64_t)rows, (int64_t)size}}};
    const bool done = tensor_allocate(ctx, &t);
    *view = (head_view){lane, t.data, .position_step = size};
    return done;
}

bool attend(op_ctx *ctx, const op_node *node, const attention *a)
{
    if (a->batches == 0 || a->queries == 0 || (a->value_size == 0 && !(a->scores && a->keys > 0)))
        return true;
    const dtype lane = float_lane(a->q.dtype);
    const size_t rows = smaller(BLOCK_QUERIES, a->queries);
    head_job job = {ctx, a, lane};
    if (!allocate_rows(ctx, lane, rows, a->head_size, &job.q) ||
        !allocate_rows(ctx, lane, a->keys, a->head_size, &job.k) ||
        !allocate_rows(ctx, lane, a->keys, a->value_size, &job.v) ||
        !allocate_rows(ctx, lane, rows, a->keys, &job.scores) ||
        !allocate_rows(ctx, lane, rows, a->value_size, &job.y) ||
        !(job.wide = ctx_alloc(ctx, a->keys, 2 * ctx_workers(ctx) * sizeof(double))))
        return false;
    for (size_t batch = 0; batch < a->batches; batch++)
        for (size_t head = 0; head < a->heads; head++)
            if (!attend_head(ctx, node, &job, batch, head))
                return false;
    return true;
}

/* Of the finite elements. */
static double largest_magnitude(pacer *pace, const head_view *view, size_t batches, size_t heads,
                                size_t positions, size_t size)
{
    double largest = 0;
    for (size_t row = 0; size > 0 && row < batches * heads * positions; row++) {
        const void *values =
            heads_from(view, row / positions / heads, row / positions % heads, row % positions)
                .data;
        for (size_t i = 0; i < size; i++) {
            const double magnitude = fabs(element_real(view->dtype, values, i));
            if (!keep_going(pace, 1))
                return largest;
            largest = isfinite(magnitude) ? fmax(largest, magnitude) : largest;
        }
    }
    return largest;
}

/* A score's terms have mixed signs, so its error grows with the root of their number. That error
 * is a relative one in the weights, and Y is a mean of rows of V. */
bool attention_errors(op_ctx *ctx, const attention *a, double *score_error, double *y_error)
{
    pacer pace = {ctx};
    const size_t batches = a->batches, size = a->head_size;
    const double q = largest_magnitude(&pace, &a->q, batches, a->heads, a->queries, size);
    const double k = largest_magnitude(&pace, &a->k, batches, a->key_heads, a->keys, size);
    const double v = largest_magnitude(&pace, &a->v, batches, a->key_heads, a->keys, a->value_size);
    const double score = fabs(a->scale) * q * k * sqrt((double)size);
    *score_error = sum_error(a->q.dtype, (double)size, 1 + score);
    *y_error = sum_error(a->q.dtype, (double)a->keys, v) + *score_error * v;
    return ctx_check_time(ctx);
}
