#include "ops/dialects/microsoft/shared/heads.h"
#include "ops/families/strided.h"
#include "ops/kernels/arithmetic.h"

enum {
    QUERY,
    KEY,
    VALUE,
    BIAS,
    MASK,
    SCORE_BIAS,
    PAST_KEY,
    PAST_VALUE,
    PAST_LENGTH,
    CACHE_INDIRECTION
};
enum { OUTPUT, PRESENT_KEY, PRESENT_VALUE, SCORES };

/* A key or a value that has an axis of heads comes from a cache, and has had its bias. */
static bool is_in_heads(const tensor *t)
{
    return t->shape.rank == 4;
}

static bool read_fresh_sizes(op_ctx *ctx, const op_node *node, head_sizes *s)
{
    const tensor *key = &node->in[KEY], *value = &node->in[VALUE];
    if (is_in_heads(key) || is_in_heads(value)) {
        if (!require_shaped(ctx, key, SHAPE_OF(s->batch, s->heads, SIZE_UNKNOWN, s->head_size),
                            "[batch, heads, keys, head size]") ||
            !require_shaped(ctx, value, SHAPE_OF(s->batch, s->heads, size_on(key, 2), SIZE_UNKNOWN),
                            "[batch, heads, keys, value size]"))
            return false;
        s->keys = size_on(key, 2);
        s->value_size = size_on(value, 3);
        return true;
    }
    if (!require_shaped(ctx, key, SHAPE_OF(s->batch, SIZE_UNKNOWN, size_on(&node->in[QUERY], 2)),
                        "[batch, keys, hidden size]") ||
        !require_shaped(ctx, value, SHAPE_OF(s->batch, size_on(key, 1), SIZE_UNKNOWN),
                        "[batch, keys, heads * value size]"))
        return false;
    s->keys = size_on(key, 1);
    return split_size(ctx, value, 2, s->heads, "num_heads", &s->value_size);
}

static bool read_sizes(op_ctx *ctx, const op_node *node, head_sizes *s)
{
    const tensor *in = node->in;
    const bool has_past = tensor_is_present(&in[PAST_KEY]);
    if (!refuse_if_used(ctx, !tensor_is_present(&in[KEY]) || !tensor_is_present(&in[VALUE]),
                        "/inputs", "the packing of keys or values into another input") ||
        !refuse_if_used(ctx, tensor_is_present(&in[PAST_LENGTH]), "/inputs",
                        in[PAST_LENGTH].name) ||
        !refuse_if_used(ctx, tensor_is_present(&in[CACHE_INDIRECTION]), "/inputs",
                        in[CACHE_INDIRECTION].name) ||
        !require_layout(ctx, &in[QUERY], 3, "[batch, queries, hidden size]"))
        return false;
    if (has_past != tensor_is_present(&in[PAST_VALUE]))
        return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                    "only one of past_key and past_value is given; give both or neither");
    *s = (head_sizes){size_on(&in[QUERY], 0), ((const head_attrs *)node->attrs)->num_heads,
                      size_on(&in[QUERY], 1)};
    if (!split_size(ctx, &in[QUERY], 2, s->heads, "num_heads", &s->head_size) ||
        !read_fresh_sizes(ctx, node, s) ||
        !require_shaped(ctx, &in[PAST_KEY],
                        SHAPE_OF(s->batch, s->heads, SIZE_UNKNOWN, s->head_size),
                        "[batch, heads, past keys, head size]"))
        return false;
    s->past = has_past ? size_on(&in[PAST_KEY], 2) : 0;
    s->keys = size_sum(s->keys, s->past);
    const int64_t columns =
        size_product(s->heads, size_sum(size_product(2, s->head_size), s->value_size));
    return require_shaped(ctx, &in[PAST_VALUE],
                          SHAPE_OF(s->batch, s->heads, s->past, s->value_size),
                          "[batch, heads, past keys, value size]") &&
           require_shaped(ctx, &in[BIAS], SHAPE_OF(columns),
                          "[the columns of query, key and value]");
}

static bool infer(op_ctx *ctx, op_node *node)
{
    head_sizes s;
    if (!read_sizes(ctx, node, &s))
        return false;
    const shape shapes[] = {[PRESENT_KEY] = SHAPE_OF(s.batch, s.heads, s.keys, s.head_size),
                            [PRESENT_VALUE] = SHAPE_OF(s.batch, s.heads, s.keys, s.value_size),
                            [SCORES] = SHAPE_OF(s.batch, s.heads, s.queries, s.keys)};
    for (size_t i = PRESENT_KEY; i < node->output_count; i++)
        node->out[i].shape = shapes[i];
    return infer_heads(ctx, node, &s, &node->in[MASK], &node->in[SCORE_BIAS]);
}

static head_history history_of(const op_node *node, size_t heads, size_t fresh, size_t past,
                               size_t present)
{
    head_history history = {heads_of(&node->in[fresh], heads)};
    if (tensor_is_present(&node->in[past]))
        history.past = heads_of(&node->in[past], heads);
    if (present < node->output_count)
        history.present = heads_of(&node->out[present], heads);
    return history;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const head_sizes *s = state;
    const size_t heads = (size_t)s->heads;
    const head_operands operands = {
        .queries = heads_of(&node->in[QUERY], heads),
        .keys = history_of(node, heads, KEY, PAST_KEY, PRESENT_KEY),
        .values = history_of(node, heads, VALUE, PAST_VALUE, PRESENT_VALUE),
        .mask = &node->in[MASK],
        .score_bias = &node->in[SCORE_BIAS],
        .scores = node->output_count > SCORES ? &node->out[SCORES] : NULL};
    return attend_with_history(ctx, node, s, &operands);
}

/* The query, the key or the value in FP32, with its part of the bias. */
static pipe_value with_bias(pipeline *p, size_t port)
{
    const tensor *in = p->node->in;
    if (!tensor_is_present(&in[BIAS]) || is_in_heads(&in[port]))
        return port;
    strided_move part = move_whole(&SHAPE_OF(in[port].shape.dims[2]));
    part.offset = port * (size_t)in[QUERY].shape.dims[2];
    const pipe_value bias = pipeline_scratch(p, "bias", in[BIAS].dtype, part.extent);
    stage *s = pipeline_add(p, "a part of the bias", VALUES(BIAS), VALUES(bias));
    p->has_failed = !s || !strided_plan(p->ctx, &s->plan, &part, 1);
    return pipeline_kernel(p, "biased", KERNEL(p->ctx->isa, add), (real_args){0},
                           VALUES(pipeline_cast(p, port, DT_F32), bias));
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    head_sizes *sizes = ctx_alloc(ctx, 1, sizeof *sizes);
    if (!sizes || !read_sizes(ctx, node, sizes))
        return false;
    pipeline p;
    pipeline_start(&p, ctx, node);
    pipe_value inputs[PAST_VALUE + 1], outputs[SCORES + 1];
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        inputs[i] = i <= VALUE ? with_bias(&p, i) : i;
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        outputs[i] = pipeline_output(&p, i);
    stage *s = pipeline_add(&p, "the attention", (value_list){COUNT_OF(inputs), inputs},
                            (value_list){node->output_count, outputs});
    if (s)
        s->plan = (op_plan){sizes, execute};
    return pipeline_finish(&p, plan);
}

static void propose(op_draft *draft)
{
    tensor *in = draft->in;
    const bool has_past = tensor_is_present(&in[PAST_KEY]);
    const bool comes_from_cache = !has_past && !draft->is_example && rng_one_in(draft->rng, 3);
    head_sizes s = draft_head_sizes(draft, has_past);
    if (!has_past)
        s.keys = draft_small_size(draft, 5);
    if (!has_past && !comes_from_cache)
        s.value_size = draft_small_size(draft, 6);
    const int64_t fresh = s.keys - s.past;
    if (fresh != s.queries)
        draft_unset(draft, "unidirectional");
    in[KEY].dtype = in[VALUE].dtype = in[QUERY].dtype;
    in[PAST_VALUE].dtype = in[PAST_KEY].dtype;
    draft->call.input_count = PAST_LENGTH;
    draft_input(draft, QUERY, SHAPE_OF(s.batch, s.queries, s.heads * s.head_size), -2, 2);
    for (size_t i = KEY; i <= VALUE; i++) {
        const int64_t size = i == KEY ? s.head_size : s.value_size;
        draft_input(draft, i,
                    comes_from_cache ? SHAPE_OF(s.batch, s.heads, fresh, size)
                                     : SHAPE_OF(s.batch, fresh, s.heads * size),
                    -2, 2);
        draft_input(draft, PAST_KEY + i - KEY, SHAPE_OF(s.batch, s.heads, s.past, size), -2, 2);
    }
    draft_input(draft, BIAS, SHAPE_OF(s.heads * (2 * s.head_size + s.value_size)), -1, 1);
    draft_mask(draft, MASK, false, &s);
    draft_score_bias(draft, SCORE_BIAS, &s);
    draft->call.output_count = has_past ? (size_t)rng_between(draft->rng, SCORES, SCORES + 1) : 1;
}

const op_def microsoft_multi_head_attention[] = {
    {
        .name = "MultiHeadAttention",
        .summary = "Attention with several heads over queries, keys and values that are already "
                   "projected.",
        .notes = "FP16 is computed in FP32. A key and a value of rank 4 get no bias. opserve lacks "
                 "packed inputs, and caches of a fixed length.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "multi_head_attention",
        .inputs = PORTS({"query", .doc = "[batch, queries, hidden size]"},
                        {"key", TYPE_T, PORT_OPTIONAL,
                         "[batch, keys, hidden size], or [batch, heads, keys, head size]"},
                        {"value", TYPE_T, PORT_OPTIONAL},
                        {"bias", TYPE_T, PORT_OPTIONAL, "The query's, the key's, then the value's"},
                        {"key_padding_mask", TYPE_U, PORT_OPTIONAL, MASK_DOC},
                        {"attention_bias", TYPE_T, PORT_OPTIONAL, SCORE_BIAS_DOC},
                        {"past_key", TYPE_T, PORT_OPTIONAL, "[batch, heads, past keys, head size]"},
                        {"past_value", TYPE_T, PORT_OPTIONAL},
                        {"past_sequence_length", TYPE_U, PORT_OPTIONAL},
                        {"cache_indirection", TYPE_U, PORT_OPTIONAL}),
        .outputs = PORTS({"output"}, {"present_key", TYPE_T, PORT_OPTIONAL},
                         {"present_value", TYPE_T, PORT_OPTIONAL},
                         {"qk", TYPE_T, PORT_OPTIONAL, "The scores, before the softmax"}),
        .types = {[TYPE_T] = {ON_F32 | ON_F16}, [TYPE_U] = {ON_I32}},
        .attrs = ATTRS(head_attrs, HEAD_ATTRS),
        .tolerance = HEADS_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
