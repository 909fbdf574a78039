#include <inttypes.h>

#include "ops/core/cancel.h"
#include "ops/dialects/microsoft/shared/heads.h"
#include "ops/families/clearing.h"
#include "ops/kernels/nan.h"

enum {
    QUERY,
    KEY,
    VALUE,
    PAST_KEY,
    PAST_VALUE,
    LAST_POSITIONS,
    TOTAL_LENGTH,
    COSINES,
    SINES,
    POSITIONS,
    SCORE_BIAS,
    FIRST_LACKED
};
enum { OUTPUT, PRESENT_KEY, PRESENT_VALUE };

typedef struct {
    int64_t num_heads, kv_num_heads, local_window_size;
    float scale, softcap;
    bool do_rotary, rotary_interleaved;
    int64_t smooth_softmax, qk_output, kv_cache_bit_width;
} attrs;

/* `past` and `keys` are the lengths of the past and the present, whatever part of them is used. */
static bool read_sizes(op_ctx *ctx, const op_node *node, head_sizes *s, int64_t *total)
{
    const attrs *a = node->attrs;
    const tensor *in = node->in;
    const bool is_packed = !tensor_is_present(&in[KEY]),
               has_past = tensor_is_present(&in[PAST_KEY]);
    if (is_packed == tensor_is_present(&in[VALUE]) ||
        has_past != tensor_is_present(&in[PAST_VALUE]))
        return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                    "keys are given without values, or values without keys; give both or neither");
    if (a->num_heads % a->kv_num_heads != 0)
        return fail_attribute(ctx, "kv_num_heads",
                              "kv_num_heads is %" PRId64 "; give a divisor of num_heads, %" PRId64,
                              a->kv_num_heads, a->num_heads);
    if (!require_layout(ctx, &in[QUERY], 3, "[batch, steps, heads * head size]"))
        return false;
    *s = (head_sizes){size_on(&in[QUERY], 0), a->num_heads, size_on(&in[QUERY], 1)};
    if (!split_size(ctx, &in[QUERY], 2, a->num_heads + (is_packed ? 2 * a->kv_num_heads : 0),
                    "the number of heads", &s->head_size) ||
        !read_size(ctx, &in[TOTAL_LENGTH], 1, total) ||
        !require_shaped(ctx, &in[PAST_KEY],
                        SHAPE_OF(s->batch, a->kv_num_heads, SIZE_UNKNOWN, s->head_size),
                        "[batch, kv_num_heads, past keys, head size]"))
        return false;
    s->value_size = s->head_size;
    s->past = has_past ? size_on(&in[PAST_KEY], 2) : 0;
    s->keys = *total == SIZE_UNKNOWN || s->past == SIZE_UNKNOWN ? SIZE_UNKNOWN
              : *total > s->past                                ? *total
                                                                : s->past;
    const shape fresh = SHAPE_OF(s->batch, s->queries, size_product(a->kv_num_heads, s->head_size));
    return require_shaped(ctx, &in[KEY], fresh, "[batch, steps, kv_num_heads * head size]") &&
           require_shaped(ctx, &in[VALUE], fresh, "[batch, steps, kv_num_heads * head size]") &&
           require_shaped(ctx, &in[PAST_VALUE],
                          SHAPE_OF(s->batch, a->kv_num_heads, s->past, s->head_size),
                          "the shape of past_key");
}

static bool check_rotation(op_ctx *ctx, const op_node *node, const head_sizes *s)
{
    const tensor *in = node->in;
    if (!((const attrs *)node->attrs)->do_rotary)
        return true;
    if (!tensor_is_present(&in[COSINES]) || !tensor_is_present(&in[SINES]))
        return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                    "do_rotary needs cos_cache and sin_cache; give both");
    if (!require_layout(ctx, &in[COSINES], 2, "[positions, pairs]"))
        return false;
    if (s->head_size != SIZE_UNKNOWN && size_on(&in[COSINES], 1) > s->head_size / 2)
        return fail_shape(ctx, &in[COSINES],
                          "cos_cache has more pairs than a head of %" PRId64 "; give fewer",
                          s->head_size);
    return require_shaped(ctx, &in[SINES],
                          SHAPE_OF(size_on(&in[COSINES], 0), size_on(&in[COSINES], 1)),
                          "the shape of cos_cache") &&
           require_shaped(ctx, &in[POSITIONS], SHAPE_OF(s->batch, s->queries), "[batch, steps]");
}

static bool check_lacked(op_ctx *ctx, const op_node *node)
{
    const attrs *a = node->attrs;
    for (size_t i = FIRST_LACKED; i < node->input_count; i++)
        if (!refuse_if_used(ctx, tensor_is_present(&node->in[i]), "/inputs", node->in[i].name))
            return false;
    return refuse_if_used(ctx, a->smooth_softmax == 1, "/attributes", "smooth_softmax") &&
           refuse_if_used(ctx, a->qk_output != 0, "/attributes", "qk_output") &&
           refuse_if_used(ctx, a->kv_cache_bit_width != 0, "/attributes", "kv_cache_bit_width");
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *lasts = &node->in[LAST_POSITIONS];
    head_sizes s;
    int64_t total;
    if (!check_lacked(ctx, node) || !read_sizes(ctx, node, &s, &total) ||
        !check_rotation(ctx, node, &s))
        return false;
    if (total != SIZE_UNKNOWN && total < s.queries)
        return fail_data(ctx, &node->in[TOTAL_LENGTH],
                         "total_sequence_length is %" PRId64 "; give at least the %" PRId64
                         " new steps",
                         total, s.queries);
    if (shape_is_known(&lasts->shape) && sizes_differ((int64_t)tensor_count(lasts), s.batch))
        return fail_shape(ctx, lasts,
                          "seqlens_k has %zu values; give one for each item of the batch",
                          tensor_count(lasts));
    for (size_t i = PRESENT_KEY; i < node->output_count; i++)
        node->out[i].shape =
            SHAPE_OF(s.batch, ((const attrs *)node->attrs)->kv_num_heads, s.keys, s.head_size);
    s.keys = total;
    return infer_heads(ctx, node, &s, optional_input(node, NO_PORT), &node->in[SCORE_BIAS]);
}

/* One item of the batch. Each has lengths of its own, so each attends by itself. */
typedef struct {
    const op_node *node;
    const head_sizes *sizes;
    size_t number, past, keys; /* how many of the past's and the present's keys count */
} item;

static bool read_item(op_ctx *ctx, item *it)
{
    const head_sizes *s = it->sizes;
    const tensor *lasts = &it->node->in[LAST_POSITIONS];
    const int64_t total = tensor_integer(&it->node->in[TOTAL_LENGTH], 0);
    const int64_t keys = tensor_integer(lasts, it->number) + 1;
    /* The first prompt has no past, and may be padded at its end. */
    const bool is_prompt = total == s->queries;
    const int64_t least = is_prompt ? 1 : s->queries;
    const int64_t most = is_prompt || total < s->past + s->queries ? total : s->past + s->queries;
    if (keys < least || keys > most)
        return fail_data(ctx, lasts,
                         "element %zu of seqlens_k is %" PRId64 "; give %" PRId64 " to %" PRId64,
                         it->number, keys - 1, least - 1, most - 1);
    it->keys = (size_t)keys;
    it->past = is_prompt ? 0 : (size_t)(keys - s->queries);
    return true;
}

/* The item's fresh heads of the query, the key or the value. */
static head_view fresh_heads(const item *it, size_t port)
{
    const attrs *a = it->node->attrs;
    const bool is_packed = !tensor_is_present(&it->node->in[KEY]);
    head_view view = heads_of(&it->node->in[is_packed ? QUERY : port], 1);
    view.head_step = (size_t)it->sizes->head_size;
    const int64_t first =
        !is_packed || port == QUERY ? 0 : a->num_heads + (port == VALUE ? a->kv_num_heads : 0);
    return heads_from(&view, it->number, (size_t)first, 0);
}

static void rotate_head(const op_node *node, size_t position, float *head)
{
    const tensor *cosines = &node->in[COSINES], *sines = &node->in[SINES];
    const size_t pairs = (size_t)cosines->shape.dims[1];
    const bool is_interleaved = ((const attrs *)node->attrs)->rotary_interleaved;
    for (size_t i = 0; i < pairs; i++) {
        float *first = head + (is_interleaved ? 2 * i : i),
              *second = first + (is_interleaved ? 1 : pairs);
        const double x = *first, y = *second;
        const double cosine = tensor_real(cosines, position * pairs + i),
                     sine = tensor_real(sines, position * pairs + i);
        *first = settled_f32((float)(x * cosine - y * sine));
        *second = settled_f32((float)(y * cosine + x * sine));
    }
}

/* Replaces `view` by a copy in FP32 whose heads have turned, if the node asks for that. */
static bool rotate(op_ctx *ctx, const item *it, size_t heads, head_view *view)
{
    const tensor *positions = &it->node->in[POSITIONS], *cosines = &it->node->in[COSINES];
    const size_t steps = (size_t)it->sizes->queries, size = (size_t)it->sizes->head_size;
    if (!((const attrs *)it->node->attrs)->do_rotary)
        return true;
    tensor copy = {.dtype = DT_F32,
                   .shape = SHAPE_OF(1, (int64_t)heads, (int64_t)steps, (int64_t)size)};
    const head_view from = *view;
    if (!tensor_allocate(ctx, &copy))
        return false;
    *view = heads_of(&copy, heads);
    if (!copy_heads(ctx, &from, view, 1, heads, steps, size))
        return false;
    /* In the first prompt, onnxruntime counts on from the very first id. */
    const bool is_prompt = tensor_integer(&it->node->in[TOTAL_LENGTH], 0) == (int64_t)steps;
    pacer pace = {ctx};
    for (size_t step = 0; step < steps; step++) {
        const size_t position = !tensor_is_present(positions) ? it->past + step
                                : is_prompt
                                    ? (size_t)tensor_integer(positions, 0) + step
                                    : (size_t)tensor_integer(positions, it->number * steps + step);
        if (position >= (size_t)cosines->shape.dims[0])
            return fail_shape(ctx, cosines,
                              "cos_cache has no row for position %" PRId64 "; give more rows",
                              (int64_t)position);
        for (size_t head = 0; head < heads && keep_going(&pace, size); head++)
            rotate_head(it->node, position, heads_from(view, 0, head, step).data);
    }
    return ctx_check_time(ctx);
}

/* Fills the item's present keys or values, and gives their view. */
static bool extend_history(op_ctx *ctx, const item *it, size_t port, head_view *present)
{
    const size_t heads = (size_t)((const attrs *)it->node->attrs)->kv_num_heads;
    const size_t size = (size_t)it->sizes->head_size;
    const head_view all = heads_of(&it->node->out[PRESENT_KEY + port - KEY], heads);
    const head_view rest = heads_from(&all, it->number, 0, it->past);
    head_view fresh = fresh_heads(it, port);
    *present = heads_from(&all, it->number, 0, 0);
    if (it->past > 0) {
        const head_view pasts = heads_of(&it->node->in[PAST_KEY + port - KEY], heads);
        const head_view past = heads_from(&pasts, it->number, 0, 0);
        if (!copy_heads(ctx, &past, present, 1, heads, it->past, size))
            return false;
    }
    return (port == VALUE || rotate(ctx, it, heads, &fresh)) &&
           copy_heads(ctx, &fresh, &rest, 1, heads, (size_t)it->sizes->queries, size);
}

static void fill_bias(const void *args, attention_row row, double *bias)
{
    const item *it = args;
    const int64_t window = ((const attrs *)it->node->attrs)->local_window_size;
    const size_t end = it->past + row.query + 1;
    const size_t start = window >= 0 && end > (size_t)window ? end - (size_t)window : 0;
    for (size_t key = 0; key < it->keys; key++)
        bias[key] = key >= start && key < end ? 0 : -INFINITY;
    row.batch = it->number;
    add_score_bias(&it->node->in[SCORE_BIAS], row, it->keys, bias);
}

static bool attend_item(op_ctx *ctx, const item *it)
{
    const attrs *own = it->node->attrs;
    const head_sizes *s = it->sizes;
    const head_view outputs = heads_of(it->node->out, (size_t)s->heads);
    attention a = {.batches = 1,
                   .heads = (size_t)s->heads,
                   .queries = (size_t)s->queries,
                   .keys = it->keys,
                   .head_size = (size_t)s->head_size,
                   .value_size = (size_t)s->head_size,
                   .key_heads = (size_t)own->kv_num_heads,
                   .q = fresh_heads(it, QUERY),
                   .y = heads_from(&outputs, it->number, 0, 0),
                   .scale = own->scale != 0 ? own->scale : 1 / sqrtf((float)s->head_size),
                   .softcap = own->softcap,
                   .bias = fill_bias,
                   .args = it};
    return rotate(ctx, it, a.heads, &a.q) && extend_history(ctx, it, KEY, &a.k) &&
           extend_history(ctx, it, VALUE, &a.v) && attend(ctx, it->node, &a);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const head_sizes *s = state;
    for (size_t i = PRESENT_KEY; i <= PRESENT_VALUE; i++)
        if (!clear_tensor(ctx, &node->out[i]))
            return false;
    for (item it = {node, s}; it.number < (size_t)s->batch; it.number++) {
        const arena_mark before = ctx->arena->top;
        if (!read_item(ctx, &it) || !attend_item(ctx, &it))
            return false;
        arena_rewind(ctx->arena, before);
    }
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    head_sizes *s = ctx_alloc(ctx, 1, sizeof *s);
    int64_t total;
    *plan = (op_plan){s, execute};
    return s && read_sizes(ctx, node, s, &total);
}

static void propose(op_draft *draft)
{
    tensor *in = draft->in;
    const bool has_past = tensor_is_present(&in[PAST_KEY]),
               is_packed = !draft->is_example && !tensor_is_present(&in[KEY]);
    head_sizes s = draft_head_sizes(draft, has_past);
    const int64_t key_heads = rng_one_in(draft->rng, 2) ? s.heads : 1;
    draft_set_int(draft, "kv_num_heads", key_heads);
    const attrs *a = draft_attrs(draft);
    if (!a)
        return;
    /* onnxruntime wants heads in multiples of 8, or of 16 if they turn, and one item where several
     * steps follow a past. */
    s.head_size = draft->max_size < 16 ? 2 : a->do_rotary ? 16 : 8;
    s.batch = has_past && s.queries > 1 ? 1 : s.batch;
    const dtype type = in[QUERY].dtype;
    in[KEY].dtype = in[VALUE].dtype = is_packed ? DT_NONE : type;
    in[PAST_VALUE].dtype = in[PAST_KEY].dtype;
    in[COSINES].dtype = in[SINES].dtype = a->do_rotary ? type : DT_NONE;
    in[POSITIONS].dtype = a->do_rotary ? in[POSITIONS].dtype : DT_NONE;
    draft->call.input_count = FIRST_LACKED;
    draft_input(
        draft, QUERY,
        SHAPE_OF(s.batch, s.queries, (s.heads + (is_packed ? 2 * key_heads : 0)) * s.head_size), -1,
        1);
    for (size_t i = 0; i < 2; i++) {
        draft_input(draft, KEY + i, SHAPE_OF(s.batch, s.queries, key_heads * s.head_size), -1, 1);
        draft_input(draft, PAST_KEY + i, SHAPE_OF(s.batch, key_heads, s.past, s.head_size), -1, 1);
        draft_input(draft, COSINES + i, SHAPE_OF(s.keys + 2, s.head_size / 2), -1, 1);
    }
    const int64_t shortest = has_past || a->local_window_size >= 0 ? s.queries : 1;
    draft_input(draft, LAST_POSITIONS, SHAPE_OF(s.batch), (double)shortest - 1, (double)s.keys - 1);
    draft_input(draft, TOTAL_LENGTH, (shape){0}, (double)s.keys, (double)s.keys);
    draft_input(draft, POSITIONS, SHAPE_OF(s.batch, s.queries), 0, 2);
    draft_score_bias(draft, SCORE_BIAS, &s);
}

const op_def microsoft_group_query_attention[] = {
    {
        .name = "GroupQueryAttention",
        .summary = "Causal attention in which several heads share their keys and values, with a "
                   "cache of those.",
        .notes =
            "The present is as long as the past or total_sequence_length, whichever is longer, and "
            "0 beyond an item's keys. "
            "With a local window, onnxruntime's kernels disagree on the steps that pad a prompt. "
            "FP16 is computed in FP32. opserve lacks sinks, smoothing, normalized heads and "
            "quantized caches.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "group_query_attention",
        .inputs = PORTS(
            {"query",
             .doc = "[batch, steps, heads * head size]; without key and value, their heads follow"},
            {"key", TYPE_T, PORT_OPTIONAL}, {"value", TYPE_T, PORT_OPTIONAL},
            {"past_key", TYPE_T, PORT_OPTIONAL, "[batch, kv_num_heads, past keys, head size]"},
            {"past_value", TYPE_T, PORT_OPTIONAL},
            {"seqlens_k", TYPE_U, .doc = "For each item, how many keys it has in all, less 1"},
            {"total_sequence_length", TYPE_U, PORT_VALUE},
            {"cos_cache", TYPE_T, PORT_OPTIONAL, "[positions, pairs]"},
            {"sin_cache", TYPE_T, PORT_OPTIONAL}, {"position_ids", TYPE_V, PORT_OPTIONAL},
            {"attention_bias", TYPE_T, PORT_OPTIONAL, SCORE_BIAS_DOC},
            {"head_sink", TYPE_T, PORT_OPTIONAL}, {"k_scale", TYPE_W, PORT_OPTIONAL},
            {"v_scale", TYPE_W, PORT_OPTIONAL}, {"q_norm_weight", TYPE_T, PORT_OPTIONAL},
            {"k_norm_weight", TYPE_T, PORT_OPTIONAL}, {"query_seqlens", TYPE_U, PORT_OPTIONAL}),
        .outputs = PORTS({"output"}, {"present_key"}, {"present_value"}),
        .types = {[TYPE_T] = {ON_F32 | ON_F16},
                  [TYPE_U] = {ON_I32},
                  [TYPE_V] = {ON_I64},
                  [TYPE_W] = {ON_F32}},
        .attrs =
            ATTRS(attrs,
                  {ATTR(attrs, num_heads, ATTR_INT), .min = 1, .max = INT32_MAX,
                   .doc = "Of the queries."},
                  {ATTR(attrs, kv_num_heads, ATTR_INT), .min = 1, .max = INT32_MAX,
                   .doc = "Of the keys and the values."},
                  {ATTR(attrs, scale, ATTR_F32), .fallback = "0", .samples = "0|0|0.5",
                   .doc = "Multiplies the scores; 0 for 1 / sqrt(head size)."},
                  {ATTR(attrs, softcap, ATTR_F32), .fallback = "0", .samples = "0|0|1.5",
                   .doc = "If above 0, a score becomes softcap * tanh(score / softcap)."},
                  {ATTR(attrs, local_window_size, ATTR_INT), .fallback = "-1", .samples = "-1|-1|2",
                   .doc = "How many of the latest keys a query sees; -1 for all."},
                  {ATTR(attrs, do_rotary, ATTR_BOOL), .fallback = "0",
                   .doc = "Turn the queries and the new keys, as RotaryEmbedding does."},
                  {ATTR(attrs, rotary_interleaved, ATTR_BOOL), .fallback = "0",
                   .doc = "A pair is two neighbours."},
                  {ATTR(attrs, smooth_softmax, ATTR_INT), .fallback = "-1", .doc = "Any but 1."},
                  {ATTR(attrs, qk_output, ATTR_INT), .fallback = "0", .doc = "Only 0."},
                  {ATTR(attrs, kv_cache_bit_width, ATTR_INT), .fallback = "0", .doc = "Only 0."}),
        .lacked_attrs = NAMES("causal", "sliding_window_cache", "k_quant_type", "v_quant_type",
                              "q_norm_epsilon", "k_norm_epsilon", "qk_norm_epsilon"),
        .tolerance = HEADS_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
