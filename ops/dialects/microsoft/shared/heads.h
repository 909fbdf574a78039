/* What Attention, QAttention and MultiHeadAttention have in common. */
#pragma once

#include "ops/dialects/microsoft/shared/microsoft.h"
#include "ops/families/attention.h"
#include "ops/families/pipeline.h"

/* One that an operator lacks is 0. */
typedef struct {
    int64_t num_heads, rotary_embedding_dim;
    float scale, mask_filter_value;
    bool unidirectional, do_rotary, past_present_share_buffer;
    int_list qkv_hidden_sizes;
} head_attrs;

#define HEAD_ATTRS                                                                                 \
    {ATTR(head_attrs, num_heads, ATTR_INT), .min = 1, .max = INT32_MAX, .doc = "How many heads."}, \
        {ATTR(head_attrs, scale, ATTR_F32), .fallback = "0", .samples = "0|0|0.5",                 \
         .doc = "Multiplies the scores; 0 for 1 / sqrt(head size)."},                              \
        {ATTR(head_attrs, mask_filter_value, ATTR_ANY_F32), .fallback = "-10000",                  \
         .samples = "-10000|-10000|-2", .doc = "Added to the score of a masked key."},             \
    {                                                                                              \
        ATTR(head_attrs, unidirectional, ATTR_BOOL), .fallback = "0",                              \
                                                     .doc = "A token attends to no later one."     \
    }
#define UNUSED_FLAG(field)                                                                         \
    {                                                                                              \
        ATTR(head_attrs, field, ATTR_BOOL), .fallback = "0", .samples = "0", .doc = "Only 0."      \
    }

#define MASK_DOC                                                                                   \
    "Above 0 where a key counts, as [batch, keys] or [batch, queries, keys]; or each item's end, " \
    "as [batch], and then its start"
#define SCORE_BIAS_DOC "Added to the scores: [batch or 1, heads or 1, queries, keys]"
#define HEADS_TOLERANCE WITHIN(1e-4, 1e-5)

/* Any may be SIZE_UNKNOWN during inference. `keys` counts the past ones too. */
typedef struct {
    int64_t batch, heads, queries, past, keys, head_size, value_size;
} head_sizes;

/* Checks the mask and the scores' bias, and sets the first output's shape, the work and the
 * tolerance. */
bool infer_heads(op_ctx *ctx, op_node *node, const head_sizes *s, const tensor *mask,
                 const tensor *score_bias);

/* Adds one row of that bias, if it is present, to the first `keys` of `bias`. */
void add_score_bias(const tensor *given, attention_row row, size_t keys, double *bias);

/* The keys or the values. */
typedef struct {
    head_view fresh;
    head_view past, present; /* without data where the node has none */
} head_history;

typedef struct {
    head_view queries;
    head_history keys, values;
    const tensor *mask, *score_bias; /* either may be absent */
    const tensor *scores;            /* optional: gets them, before the softmax */
} head_operands;

/* For a plan's `execute`: fills the first output, and the present keys and values. */
bool attend_with_history(op_ctx *ctx, const op_node *node, const head_sizes *s,
                         const head_operands *operands);

/* For op_def.propose: draws the sizes, and sets num_heads. */
head_sizes draft_head_sizes(op_draft *draft, bool has_past);

/* Leaves each query a key, since a score beside mask_filter_value keeps few of its bits. */
void draft_mask(op_draft *draft, size_t port, bool may_have_starts, const head_sizes *s);
void draft_score_bias(op_draft *draft, size_t port, const head_sizes *s);
