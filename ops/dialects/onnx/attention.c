#include <inttypes.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/attention.h"
#include "ops/families/operands.h"
#include "ops/families/shape_rules.h"

enum { Q, K, V, MASK, PAST_KEY, PAST_VALUE, KEY_COUNTS };
enum { Y, PRESENT_KEY, PRESENT_VALUE, SCORES };

typedef struct {
    bool is_causal;
    int64_t q_num_heads, kv_num_heads, qk_matmul_output_mode, softmax_precision;
    int64_t left_window_size, right_window_size;
    float scale, softcap;
} attrs;

/* Any may be SIZE_UNKNOWN during inference. `keys` counts the past ones too. */
typedef struct {
    int64_t batch, heads, key_heads, queries, past, keys, head_size, value_size;
} sizes;

static const tensor *key_counts(const op_node *node)
{
    static const tensor absent;
    return node->input_count > KEY_COUNTS ? &node->in[KEY_COUNTS] : &absent;
}

static bool read_packed_heads(op_ctx *ctx, const op_node *node, sizes *s)
{
    const attrs *a = node->attrs;
    const tensor *in = node->in;
    if (a->q_num_heads == 0 || a->kv_num_heads == 0)
        return fail_attribute(ctx, a->q_num_heads == 0 ? "q_num_heads" : "kv_num_heads",
                              "Q has rank 3; give q_num_heads and kv_num_heads");
    *s = (sizes){size_on(&in[Q], 0), a->q_num_heads, a->kv_num_heads, size_on(&in[Q], 1),
                 .keys = size_on(&in[K], 1)};
    return split_size(ctx, &in[Q], 2, s->heads, "q_num_heads", &s->head_size) &&
           split_size(ctx, &in[V], 2, s->key_heads, "kv_num_heads", &s->value_size) &&
           require_shaped(ctx, &in[K],
                          SHAPE_OF(s->batch, s->keys, size_product(s->key_heads, s->head_size)),
                          "[batch, keys, kv_num_heads * head size]") &&
           require_shaped(ctx, &in[V], SHAPE_OF(s->batch, s->keys, size_on(&in[V], 2)),
                          "[batch, keys, kv_num_heads * value size]");
}

static bool read_separate_heads(op_ctx *ctx, const op_node *node, sizes *s)
{
    const tensor *in = node->in;
    *s = (sizes){size_on(&in[Q], 0), size_on(&in[Q], 1),         size_on(&in[K], 1),
                 size_on(&in[Q], 2), .keys = size_on(&in[K], 2), size_on(&in[Q], 3),
                 size_on(&in[V], 3)};
    return require_shaped(ctx, &in[K], SHAPE_OF(s->batch, s->key_heads, s->keys, s->head_size),
                          "[batch, key heads, keys, head size]") &&
           require_shaped(ctx, &in[V], SHAPE_OF(s->batch, s->key_heads, s->keys, s->value_size),
                          "[batch, key heads, keys, value size]");
}

static bool read_past(op_ctx *ctx, const op_node *node, sizes *s)
{
    const tensor *key = &node->in[PAST_KEY], *value = &node->in[PAST_VALUE];
    if (tensor_is_present(key) != tensor_is_present(value))
        return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                    "only one of past_key and past_value is given; give both or neither");
    if (!tensor_is_present(key))
        return true;
    if (tensor_is_present(key_counts(node)))
        return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                    "nonpad_kv_seqlen is for a cache that is kept outside; leave out either it, or "
                    "past_key and past_value");
    s->past = size_on(key, 2);
    s->keys = size_sum(s->past, s->keys);
    return require_shaped(ctx, key, SHAPE_OF(s->batch, s->key_heads, s->past, s->head_size),
                          "[batch, key heads, past keys, head size]") &&
           require_shaped(ctx, value, SHAPE_OF(s->batch, s->key_heads, s->past, s->value_size),
                          "[batch, key heads, past keys, value size]");
}

static bool check_mask(op_ctx *ctx, const tensor *mask, const sizes *s)
{
    if (!tensor_is_present(mask) || mask->shape.rank == RANK_UNKNOWN)
        return true;
    shape scores = SHAPE_OF(s->batch, s->heads, s->queries, s->keys), padded = mask->shape;
    if (padded.rank > 0 && padded.dims[padded.rank - 1] < s->keys)
        padded.dims[padded.rank - 1] = s->keys;
    return (padded.rank > 0 && shape_broadcasts_to(&padded, &scores)) ||
           fail_shape(ctx, mask,
                      "attn_mask has shape %s; give one that broadcasts to %s, or has fewer keys",
                      shape_phrase(&mask->shape).text, shape_phrase(&scores).text);
}

/* Q's rank is known. */
static bool read_sizes(op_ctx *ctx, const op_node *node, sizes *s)
{
    const int rank = node->in[Q].shape.rank;
    if (!require_rank_between(ctx, &node->in[Q], 3, 4) ||
        !require_rank_between(ctx, &node->in[K], rank, rank) ||
        !require_rank_between(ctx, &node->in[V], rank, rank) ||
        !(rank == 3 ? read_packed_heads(ctx, node, s) : read_separate_heads(ctx, node, s)))
        return false;
    if (s->key_heads == 0 || (s->heads > 0 && s->key_heads > 0 && s->heads % s->key_heads != 0))
        return fail_shape(ctx, &node->in[K],
                          "Q has %" PRId64 " heads and K has %" PRId64
                          "; give Q a multiple of K's, and K at least one",
                          s->heads, s->key_heads);
    return read_past(ctx, node, s) && check_mask(ctx, &node->in[MASK], s) &&
           require_shaped(ctx, key_counts(node), SHAPE_OF(s->batch), "[batch]");
}

static bool infer(op_ctx *ctx, op_node *node)
{
    sizes s;
    node->tolerance = sum_tolerance(node->in[Q].dtype);
    if (node->in[Q].shape.rank == RANK_UNKNOWN)
        return true;
    if (!read_sizes(ctx, node, &s))
        return false;
    node->out[Y].shape = node->in[Q].shape.rank == 3
                             ? SHAPE_OF(s.batch, s.queries, size_product(s.heads, s.value_size))
                             : SHAPE_OF(s.batch, s.heads, s.queries, s.value_size);
    node->out[PRESENT_KEY].shape = SHAPE_OF(s.batch, s.key_heads, s.keys, s.head_size);
    node->out[PRESENT_VALUE].shape = SHAPE_OF(s.batch, s.key_heads, s.keys, s.value_size);
    node->out[SCORES].shape = SHAPE_OF(s.batch, s.heads, s.queries, s.keys);
    node->work = (double)tensor_count(&node->out[SCORES]) *
                 (fabs((double)s.head_size) + fabs((double)s.value_size) + 1);
    node->work += fabs((double)s.batch * (double)s.heads) * WORK_OF_A_HEAD;
    return true;
}

typedef struct {
    const op_node *node;
    const sizes *sizes;
} bias_args;

/* The mask's value at each key. It is -Infinity beyond the mask's end. */
static void read_mask(const tensor *mask, attention_row row, int64_t keys, double *bias)
{
    const shape *s = &mask->shape;
    const size_t coordinates[] = {row.batch, row.head, row.query};
    size_t first = 0;
    for (int axis = 0; axis < 3; axis++) {
        const size_t size = (size_t)size_from_end(s, 3 - axis);
        first = first * size + coordinates[axis] % size;
    }
    const int64_t length = size_from_end(s, 0);
    for (int64_t key = 0; key < keys; key++) {
        if (key >= length) {
            bias[key] = -INFINITY;
            continue;
        }
        const double value = tensor_real(mask, first * (size_t)length + (size_t)key);
        bias[key] = mask->dtype != DT_BOOL ? value : value != 0 ? 0 : -INFINITY;
    }
}

static void row_bias(const void *state, attention_row row, double *bias)
{
    const bias_args *args = state;
    const attrs *a = args->node->attrs;
    const sizes *s = args->sizes;
    const tensor *mask = &args->node->in[MASK], *counts = key_counts(args->node);
    int64_t first = 0, end = s->keys, position = s->past + (int64_t)row.query;
    if (tensor_is_present(counts)) {
        end = tensor_integer(counts, row.batch);
        position += end - s->queries;
    }
    const bool has_window = attr_find(args->node->def->attrs, "left_window_size") != NULL;
    const int64_t left = has_window ? a->left_window_size : -1;
    const int64_t right = a->is_causal ? 0 : has_window ? a->right_window_size : -1;
    if (left >= 0)
        first = position - left;
    if (right >= 0 && position + right + 1 < end)
        end = position + right + 1;
    if (tensor_is_present(mask))
        read_mask(mask, row, s->keys, bias);
    for (int64_t key = 0; key < s->keys; key++)
        bias[key] = key < first || key >= end ? -INFINITY : tensor_is_present(mask) ? bias[key] : 0;
}

/* Views all keys or values: the past ones, then those of input `port`. With `keeps`, they are
 * joined in `present` even if there is no past. */
static bool join_past(op_ctx *ctx, const op_node *node, const sizes *s, size_t port, tensor present,
                      bool keeps, head_view *all)
{
    const tensor *past = &node->in[port == K ? PAST_KEY : PAST_VALUE];
    const size_t batch = (size_t)s->batch, heads = (size_t)s->key_heads;
    const size_t size = (size_t)(port == K ? s->head_size : s->value_size);
    const head_view fresh = *all = heads_of(&node->in[port], heads);
    if (!keeps && s->past == 0)
        return true;
    present.dtype = fresh.dtype;
    if (!keeps && !tensor_allocate(ctx, &present))
        return false;
    head_view tail = *all = heads_of(&present, heads);
    tail.data = (char *)tail.data + (size_t)s->past * size * dtype_size(tail.dtype);
    const head_view earlier = s->past > 0 ? heads_of(past, heads) : fresh;
    return copy_heads(ctx, &earlier, all, batch, heads, (size_t)s->past, size) &&
           copy_heads(ctx, &fresh, &tail, batch, heads, (size_t)(s->keys - s->past), size);
}

/* All but the outputs and the bias. Outputs from `kept` on are not written. */
static bool describe(op_ctx *ctx, const op_node *node, const sizes *s, size_t kept, attention *job)
{
    const attrs *a = node->attrs;
    *job = (attention){.batches = (size_t)s->batch,
                       .heads = (size_t)s->heads,
                       .key_heads = (size_t)s->key_heads,
                       .queries = (size_t)s->queries,
                       .keys = (size_t)s->keys,
                       .head_size = (size_t)s->head_size,
                       .value_size = (size_t)s->value_size,
                       .q = heads_of(&node->in[Q], (size_t)s->heads),
                       .scale =
                           node_has_attr(node, "scale") ? a->scale : 1 / sqrt((double)s->head_size),
                       .softcap = a->softcap};
    const tensor key = {.shape = SHAPE_OF(s->batch, s->key_heads, s->keys, s->head_size),
                        .data = kept > PRESENT_KEY ? node->out[PRESENT_KEY].data : NULL};
    const tensor value = {.shape = SHAPE_OF(s->batch, s->key_heads, s->keys, s->value_size),
                          .data = kept > PRESENT_VALUE ? node->out[PRESENT_VALUE].data : NULL};
    return join_past(ctx, node, s, K, key, kept > PRESENT_KEY, &job->k) &&
           join_past(ctx, node, s, V, value, kept > PRESENT_VALUE, &job->v);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const sizes *s = state;
    attention job;
    if (!require_integers_within(ctx, key_counts(node), 0, s->keys) ||
        !describe(ctx, node, s, node->output_count, &job))
        return false;
    job.y = heads_of(&node->out[Y], job.heads);
    job.bias = row_bias;
    job.args = &(bias_args){node, s};
    job.scores = node->output_count > SCORES ? &node->out[SCORES] : NULL;
    job.stage = (score_stage)((const attrs *)node->attrs)->qk_matmul_output_mode;
    return attend(ctx, node, &job);
}

static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    attention job;
    double errors[SCORES + 1] = {0};
    if (!describe(ctx, node, state, 0, &job) ||
        !attention_errors(ctx, &job, &errors[SCORES], &errors[Y]))
        return false;
    for (size_t i = 0; i < node->output_count; i++)
        for (size_t at = 0, count = tensor_count(&node->out[i]); at < count; at++)
            atols[i][at] = errors[i];
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    sizes *s = ctx_alloc(ctx, 1, sizeof *s);
    *plan = (op_plan){s, execute, .bound_sums = bound_sums};
    return s && read_sizes(ctx, node, s);
}

static void propose_mask(op_draft *draft, shape scores)
{
    tensor *mask = &draft->in[MASK];
    if (!tensor_is_present(mask))
        return;
    mask->dtype = rng_one_in(draft->rng, 2) ? DT_BOOL : draft->in[Q].dtype;
    for (int axis = 0; axis < 2; axis++)
        scores.dims[axis] = rng_one_in(draft->rng, 2) ? 1 : scores.dims[axis];
    const axis_set dropped = (1u << rng_between(draft->rng, 0, 2)) - 1;
    draft_input(draft, MASK, shape_reduced(&scores, dropped, false), -2, 2);
}

static void propose(op_draft *draft)
{
    tensor *in = draft->in;
    sizes s = {.batch = draft_small_size(draft, 2)};
    s.key_heads = draft_small_size(draft, 2);
    s.heads = s.key_heads * draft_small_size(draft, 3);
    s.queries = draft_small_size(draft, 5);
    s.keys = draft_size(draft);
    s.head_size = draft_size(draft);
    s.value_size = draft_small_size(draft, 8);
    in[V].dtype = in[Q].dtype;
    in[PAST_VALUE].dtype = in[PAST_KEY].dtype;
    if (rng_one_in(draft->rng, 2)) {
        draft_set_int(draft, "q_num_heads", s.heads);
        draft_set_int(draft, "kv_num_heads", s.key_heads);
        draft_input(draft, Q, SHAPE_OF(s.batch, s.queries, s.heads * s.head_size), -2, 2);
        draft_input(draft, K, SHAPE_OF(s.batch, s.keys, s.key_heads * s.head_size), -2, 2);
        draft_input(draft, V, SHAPE_OF(s.batch, s.keys, s.key_heads * s.value_size), -4, 4);
    } else {
        draft_input(draft, Q, SHAPE_OF(s.batch, s.heads, s.queries, s.head_size), -2, 2);
        draft_input(draft, K, SHAPE_OF(s.batch, s.key_heads, s.keys, s.head_size), -2, 2);
        draft_input(draft, V, SHAPE_OF(s.batch, s.key_heads, s.keys, s.value_size), -4, 4);
    }
    s.past = tensor_is_present(&in[PAST_KEY]) ? draft_small_size(draft, 4) : 0;
    draft_input(draft, PAST_KEY, SHAPE_OF(s.batch, s.key_heads, s.past, s.head_size), -2, 2);
    draft_input(draft, PAST_VALUE, SHAPE_OF(s.batch, s.key_heads, s.past, s.value_size), -4, 4);
    draft_input(draft, KEY_COUNTS, SHAPE_OF(s.batch), 1, (double)s.keys);
    propose_mask(draft, SHAPE_OF(s.batch, s.heads, s.queries, s.past + s.keys));
    const bool has_counts =
        draft->call.input_count > KEY_COUNTS && tensor_is_present(&in[KEY_COUNTS]);
    if (!has_counts)
        draft_output_count(draft, s.past > 0 ? SCORES : 1);
}

#define HEADS(field, doc_)                                                                         \
    {                                                                                              \
        ATTR(attrs, field, ATTR_INT), .optional = true, .min = 1, .max = INT32_MAX, .doc = (doc_)  \
    }
#define WINDOW(field, doc_)                                                                        \
    {                                                                                              \
        ATTR(attrs, field, ATTR_INT), .fallback = "-1", .min = -1, .max = INT64_MAX / 4,           \
                                      .samples = "-1|0|2", .doc = (doc_)                           \
    }
#define COMMON_ATTRS                                                                               \
    {ATTR(attrs, is_causal, ATTR_BOOL), .fallback = "0",                                           \
     .doc = "A query attends to no key after its own position."},                                  \
        HEADS(q_num_heads, "How many heads a Q of rank 3 holds."),                                 \
        HEADS(kv_num_heads, "How many heads a K and a V of rank 3 hold."),                         \
        {ATTR(attrs, scale, ATTR_F32), .optional = true, .samples = "0.5|0.125|1",                 \
         .doc = "Multiplies the products; 1 / sqrt(head size) if left out."},                      \
        {ATTR(attrs, softcap, ATTR_F32), .fallback = "0", .samples = "0|0|2|30",                   \
         .doc = "If above 0, a score becomes softcap * tanh(score / softcap) before the mask."},   \
        {ATTR(attrs, qk_matmul_output_mode, ATTR_INT), .fallback = "0", .max = SCORES_NORMALIZED,  \
         .samples = "0|1|2|3",                                                                     \
         .doc =                                                                                    \
             "The fourth output has the scores: 0 scaled, 1 capped, 2 masked, 3 after softmax."},  \
    {                                                                                              \
        ATTR(attrs, softmax_precision, ATTR_INT),                                                  \
            .optional = true, .doc = "Not read: softmax is in FP32, or FP64 for FP64."             \
    }
#define COMMON_INPUTS                                                                              \
    {"Q", .doc = "[batch, heads, queries, head size], or [batch, queries, heads * head size]"},    \
        {"K"}, {"V", TYPE_U},                                                                      \
        {"attn_mask", TYPE_V, PORT_OPTIONAL, "Added to the scores; a false BOOL is -Infinity."},   \
        {"past_key", TYPE_T, PORT_OPTIONAL},                                                       \
    {                                                                                              \
        "past_value", TYPE_U, PORT_OPTIONAL                                                        \
    }

const op_def onnx_attention[] = ONNX_VERSIONS(
    (SINCE(23, ON_FLOATS, .inputs = PORTS(COMMON_INPUTS)), SINCE(24, ON_FLOATS),
     SINCE(25, ON_FLOATS,
           .attrs = ATTRS(attrs, COMMON_ATTRS,
                          WINDOW(left_window_size, "How far back a query sees; -1 for no limit."),
                          WINDOW(right_window_size, "How far ahead it sees; -1 for no limit.")))),
    .name = "Attention", .summary = "softmax(scale * Q K' + mask) V, for each head.",
    .notes = "Neighbouring heads of Q share a head of K and V. The first query's position is the "
             "number of past keys, or nonpad_kv_seqlen less the number of queries, or else 0. A "
             "mask with fewer keys hides the rest. A query that may see no key gives zeros. FP16 "
             "and BF16 are computed in FP32. onnxruntime ignores is_causal for a lone query that "
             "has a past, which shows if K has several keys.",
    .verified = ONNX_VERIFIED, .meaning = "attention",
    .inputs = PORTS(COMMON_INPUTS, {"nonpad_kv_seqlen", TYPE_W, PORT_OPTIONAL,
                                    "For each batch item, how many keys are not padding."}),
    .outputs = PORTS({"Y"}, {"present_key", TYPE_T, PORT_OPTIONAL},
                     {"present_value", TYPE_U, PORT_OPTIONAL},
                     {"qk_matmul_output", TYPE_T, PORT_OPTIONAL}),
    .types[TYPE_U].accepted = ON_FLOATS,
    .types[TYPE_V].accepted = ON_BOOL | ON_FLOATS | ON_INTEGERS, .types[TYPE_W].accepted = ON_I64,
    .attrs = ATTRS(attrs, COMMON_ATTRS), .tolerance = SUM_TOLERANCE, .infer = infer,
    .prepare = prepare, .propose = propose);
