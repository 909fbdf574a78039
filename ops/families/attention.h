/* Scaled dot-product attention: softmax(scale * Q K' + bias) V, for each head of each batch item.
 * It is computed in the float_lane() of Q. */
#pragma once

#include "ops/core/schema.h"

/* Rows of adjacent floats, one for each batch item, head and position. The steps count elements. */
typedef struct {
    dtype dtype;
    void *data;
    size_t batch_step, head_step, position_step;
} head_view;

/* Of [batch, heads, positions, size], or of [batch, positions, heads * size]. */
head_view heads_of(const tensor *t, size_t heads);

/* The same view, from that row on. */
head_view heads_from(const head_view *view, size_t batch, size_t head, size_t position);

typedef struct {
    size_t batch, head, query;
} attention_row;

typedef enum { SCORES_SCALED, SCORES_CAPPED, SCORES_BIASED, SCORES_NORMALIZED } score_stage;

typedef struct {
    size_t batches, heads, queries, keys, head_size, value_size;
    size_t key_heads; /* of K and V. It divides `heads`, and neighbouring heads share one */
    head_view q, k, v, y;
    double scale;
    double softcap; /* if above 0, a score becomes softcap * tanh(score / softcap) */

    /* Optional. Sets what is added to each of a row's `keys` scores; any thread may call it. A row
     * whose bias is all -Infinity attends to nothing, and gives zeros. */
    void (*bias)(const void *args, attention_row row, double *bias);
    const void *args;

    const tensor *scores; /* optional: gets [batches, heads, queries, keys] as of `stage` */
    score_stage stage;
} attention;

/* For a plan's `execute`. */
bool attend(op_ctx *ctx, const op_node *node, const attention *a);

/* For op_node.work: each head plans its two products, which takes as long as so many steps. */
enum { WORK_OF_A_HEAD = 1000 };

/* Copies `positions` rows of `size` elements for every head, from one view to another. */
bool copy_heads(op_ctx *ctx, const head_view *from, const head_view *to, size_t batches,
                size_t heads, size_t positions, size_t size);

/* For op_plan.bound_sums: how far another order of summation may move a score, and an element of Y.
 * It reads Q, K and V. */
bool attention_errors(op_ctx *ctx, const attention *a, double *score_error, double *y_error);
