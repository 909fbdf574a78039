#include "ops/core/cancel.h"
#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/families/shape_rules.h"
#include "ops/kernels/math64.h"

enum { QUERY, KEY, VALUE, PAST, DECAY, BETA };
enum { OUTPUT, PRESENT, STATES };
enum { GATED = 1, DELTA = 2 }; /* the bits of update_rule */

typedef struct {
    int update_rule;
    int64_t q_num_heads, kv_num_heads, v_num_heads, chunk_size;
    float scale;
} attrs;

/* There is a state for each of `heads`. */
typedef struct {
    int64_t batch, steps, key_size, value_size, heads, output_heads;
} sizes;

static bool check_heads(op_ctx *ctx, const attrs *a)
{
    if (a->v_num_heads == 0)
        return a->q_num_heads % a->kv_num_heads == 0 ||
               fail_attribute(ctx, "q_num_heads",
                              "q_num_heads is no multiple of kv_num_heads; give one");
    return (a->q_num_heads == a->kv_num_heads && a->v_num_heads % a->kv_num_heads == 0) ||
           fail_attribute(
               ctx, "v_num_heads",
               "v_num_heads is set; give equal q_num_heads and kv_num_heads that divide it");
}

/* It must be [batch, steps, one of two widths], and is given just if the rule uses it. */
static bool check_gate(op_ctx *ctx, const tensor *t, bool is_used, const sizes *s, int64_t other)
{
    if (tensor_is_present(t) != is_used)
        return fail(ctx, ERR_INPUT_COUNT, "/inputs", "this update_rule %s %s; %s",
                    is_used ? "needs" : "does not use", t->name,
                    is_used ? "give it" : "leave it out");
    const bool is_other = t->shape.rank == 3 && !sizes_differ(t->shape.dims[2], other);
    return require_shaped(ctx, t, SHAPE_OF(s->batch, s->steps, is_other ? other : s->heads),
                          "[batch, steps, value heads]");
}

static shape state_shape(const sizes *s)
{
    return SHAPE_OF(s->batch, s->heads, s->key_size, s->value_size);
}

static bool read_sizes(op_ctx *ctx, const op_node *node, sizes *s)
{
    const attrs *a = node->attrs;
    const tensor *in = node->in;
    if (!check_heads(ctx, a) || !require_rank_between(ctx, &in[QUERY], 3, 3))
        return false;
    *s = (sizes){size_on(&in[QUERY], 0), size_on(&in[QUERY], 1),
                 .heads = a->v_num_heads > 0 ? a->v_num_heads : a->kv_num_heads,
                 .output_heads = a->v_num_heads > 0 ? a->v_num_heads : a->q_num_heads};
    return require_shaped(ctx, &in[VALUE], SHAPE_OF(s->batch, s->steps, SIZE_UNKNOWN),
                          "[batch, steps, value heads * value size]") &&
           split_size(ctx, &in[QUERY], 2, a->q_num_heads, "q_num_heads", &s->key_size) &&
           split_size(ctx, &in[VALUE], 2, s->heads, "the number of value heads", &s->value_size) &&
           ((s->key_size != 0 && s->value_size != 0) ||
            fail_shape(ctx, &in[s->key_size == 0 ? QUERY : VALUE],
                       "a head is empty; give it a size")) &&
           require_shaped(ctx, &in[KEY],
                          SHAPE_OF(s->batch, s->steps, size_product(a->kv_num_heads, s->key_size)),
                          "[batch, steps, kv_num_heads * key size]") &&
           require_shaped(ctx, &in[PAST], state_shape(s),
                          "[batch, value heads, key size, value size]") &&
           check_gate(ctx, &in[DECAY], a->update_rule & GATED, s,
                      size_product(s->heads, s->key_size)) &&
           check_gate(ctx, &in[BETA], a->update_rule & DELTA, s, 1);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    enum { PASSES_OVER_STATE = 4 };
    sizes s;
    if (!read_sizes(ctx, node, &s) || !onnx_infer_inexact(ctx, node))
        return false;
    node->out[OUTPUT].shape =
        SHAPE_OF(s.batch, s.steps, size_product(s.output_heads, s.value_size));
    node->out[PRESENT].shape = state_shape(&s);
    if (node->output_count > STATES)
        node->out[STATES].shape = SHAPE_OF(s.batch, s.steps, s.heads, s.key_size, s.value_size);
    for (size_t i = PRESENT; i < node->output_count; i++)
        node->out[i].dtype = node->in[tensor_is_present(&node->in[PAST]) ? PAST : QUERY].dtype;
    node->work =
        PASSES_OVER_STATE * (double)tensor_count(&node->out[OUTPUT]) * fabs((double)s.key_size);
    return true;
}

/* One head of one batch item, as it goes through the steps. */
typedef struct {
    const op_node *node;
    const sizes *sizes;
    pacer pace;
    size_t head, token; /* the token counts through the batch and the steps */
    double *state;      /* [key size, value size] */
    double *vector;     /* [value size] */
} recurrence;

/* Sets the vector to x' state, for the head of `x` that starts at element `first`. */
static void read_state(recurrence *r, const tensor *x, size_t first)
{
    const size_t width = (size_t)r->sizes->value_size;
    for (size_t k = 0; k < width; k++)
        r->vector[k] = 0;
    for (size_t i = 0; i < (size_t)r->sizes->key_size && keep_going(&r->pace, width); i++) {
        const double factor = tensor_real(x, first + i);
        for (size_t k = 0; k < width; k++)
            r->vector[k] += factor * r->state[i * width + k];
    }
}

/* Where the head of `t` starts that serves head `head` of `heads`. */
static size_t head_start(const recurrence *r, const tensor *t, int64_t size, size_t head,
                         int64_t heads)
{
    const size_t width = (size_t)t->shape.dims[2], own_heads = width / (size_t)size;
    return r->token * width + head / ((size_t)heads / own_heads) * (size_t)size;
}

static void decay_state(recurrence *r)
{
    const sizes *s = r->sizes;
    const tensor *decay = &r->node->in[DECAY];
    const size_t width = (size_t)s->value_size, each = (size_t)(decay->shape.dims[2] / s->heads);
    const size_t first = head_start(r, decay, (int64_t)each, r->head, s->heads);
    for (size_t i = 0; i < (size_t)s->key_size && keep_going(&r->pace, width); i++) {
        const double factor = exp_f64(tensor_real(decay, first + i % each));
        for (size_t k = 0; k < width; k++)
            r->state[i * width + k] *= factor;
    }
}

static void update_state(recurrence *r)
{
    const sizes *s = r->sizes;
    const tensor *in = r->node->in;
    const size_t width = (size_t)s->value_size;
    const size_t key = head_start(r, &in[KEY], s->key_size, r->head, s->heads);
    const size_t value = head_start(r, &in[VALUE], s->value_size, r->head, s->heads);
    const bool corrects = tensor_is_present(&in[BETA]);
    const double beta =
        corrects ? tensor_real(&in[BETA], head_start(r, &in[BETA], 1, r->head, s->heads)) : 1;
    if (corrects)
        read_state(r, &in[KEY], key);
    for (size_t k = 0; k < width; k++)
        r->vector[k] = beta * (tensor_real(&in[VALUE], value + k) - (corrects ? r->vector[k] : 0));
    for (size_t i = 0; i < (size_t)s->key_size && keep_going(&r->pace, width); i++) {
        const double factor = tensor_real(&in[KEY], key + i);
        for (size_t k = 0; k < width; k++)
            r->state[i * width + k] += factor * r->vector[k];
    }
}

static void store(const tensor *t, size_t block, const double *values, size_t count, double factor)
{
    for (size_t i = 0; i < count; i++)
        element_set_real(t->dtype, t->data, block * count + i, settled_f64(factor * values[i]));
}

static void answer_queries(recurrence *r)
{
    const sizes *s = r->sizes;
    const tensor *query = &r->node->in[QUERY];
    const float given = ((const attrs *)r->node->attrs)->scale;
    const double scale = given != 0 ? given : 1 / sqrt((double)s->key_size);
    const size_t sharers = (size_t)(s->output_heads / s->heads);
    for (size_t head = r->head * sharers; head < (r->head + 1) * sharers; head++) {
        read_state(r, query, head_start(r, query, s->key_size, head, s->output_heads));
        store(&r->node->out[OUTPUT], r->token * (size_t)s->output_heads + head, r->vector,
              (size_t)s->value_size, scale);
    }
}

static void run_heads(void *state, size_t begin, size_t end, size_t worker)
{
    recurrence r = *(const recurrence *)state;
    const sizes *s = r.sizes;
    const tensor *past = &r.node->in[PAST];
    const size_t area = (size_t)(s->key_size * s->value_size), heads = (size_t)s->heads;
    r.state += worker * area;
    r.vector += worker * (size_t)s->value_size;
    for (size_t item = begin; item < end; item++) {
        r.head = item % heads;
        for (size_t i = 0; i < area; i++)
            r.state[i] = tensor_is_present(past) ? tensor_real(past, item * area + i) : 0;
        for (size_t step = 0; step < (size_t)s->steps && keep_going(&r.pace, area); step++) {
            r.token = item / heads * (size_t)s->steps + step;
            if (tensor_is_present(&r.node->in[DECAY]))
                decay_state(&r);
            update_state(&r);
            answer_queries(&r);
            if (r.node->output_count > STATES)
                store(&r.node->out[STATES], r.token * heads + r.head, r.state, area, 1);
        }
        store(&r.node->out[PRESENT], item, r.state, area, 1);
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const sizes *s = state;
    const size_t area = (size_t)(s->key_size * s->value_size);
    const size_t for_workers = ctx_workers(ctx) * sizeof(double);
    recurrence r = {node, s, {ctx}};
    r.state = ctx_alloc(ctx, area, for_workers);
    r.vector = ctx_alloc(ctx, (size_t)s->value_size, for_workers);
    return r.state && r.vector &&
           parallel_for(ctx, (size_t)(s->batch * s->heads), area * (size_t)(s->steps + 1),
                        run_heads, &r);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    sizes *s = ctx_alloc(ctx, 1, sizeof *s);
    *plan = (op_plan){s, execute};
    return s && read_sizes(ctx, node, s);
}

static void propose(op_draft *draft)
{
    tensor *in = draft->in;
    sizes s = {.batch = draft_small_size(draft, 2)};
    s.steps = draft_small_size(draft, 5);
    s.key_size = draft_small_size(draft, 6);
    s.value_size = draft_small_size(draft, 6);
    s.heads = draft_small_size(draft, 2);
    s.output_heads = s.heads * draft_small_size(draft, 2);
    draft_set_int(draft, "q_num_heads", s.output_heads);
    draft_set_int(draft, "kv_num_heads", s.heads);
    draft_set_int(draft, "update_rule",
                  (tensor_is_present(&in[DECAY]) ? GATED : 0) |
                      (tensor_is_present(&in[BETA]) ? DELTA : 0));
    if (tensor_is_present(&in[PAST]))
        in[PAST].dtype = in[QUERY].dtype;
    draft->out[PRESENT].dtype = DT_NONE;
    draft_input(draft, QUERY, SHAPE_OF(s.batch, s.steps, s.output_heads * s.key_size), -1, 1);
    draft_input(draft, KEY, SHAPE_OF(s.batch, s.steps, s.heads * s.key_size), -0.5, 0.5);
    draft_input(draft, VALUE, SHAPE_OF(s.batch, s.steps, s.heads * s.value_size), -1, 1);
    draft_input(draft, PAST, state_shape(&s), -1, 1);
    const int64_t decays = rng_one_in(draft->rng, 2) ? s.heads : s.heads * s.key_size;
    draft_input(draft, DECAY, SHAPE_OF(s.batch, s.steps, decays), -1, 0);
    draft_input(draft, BETA, SHAPE_OF(s.batch, s.steps, rng_one_in(draft->rng, 2) ? s.heads : 1), 0,
                1);
}

#define COMMON_ATTRS                                                                               \
    {ATTR(attrs, update_rule, ATTR_ENUM),                                                          \
     .names = NAMES("linear", "gated", "delta", "gated_delta"), .fallback = "gated_delta",         \
     .doc = "The gated rules take decay, and the delta rules beta."},                              \
        {ATTR(attrs, q_num_heads, ATTR_INT), .min = 1, .max = INT32_MAX,                           \
         .doc = "Heads in query."},                                                                \
        {ATTR(attrs, kv_num_heads, ATTR_INT), .min = 1, .max = INT32_MAX, .doc = "Heads in key."}, \
        {ATTR(attrs, scale, ATTR_F32), .fallback = "0", .samples = "0|0.5",                        \
         .doc = "Multiplies the output; 0 for 1 / sqrt(key size)."},                               \
    {                                                                                              \
        ATTR(attrs, chunk_size, ATTR_INT), .fallback = "64", .doc = "Not read: it is only a hint." \
    }

const op_def onnx_linear_attention[] = ONNX_VERSIONS(
    (SINCE(27, ON_FLOATS & ~ON_F64, .attrs = ATTRS(attrs, COMMON_ATTRS),
           .outputs = PORTS({"output"}, {"present_state", TYPE_U})),
     SINCE(29, ON_FLOATS & ~ON_F64)),
    .name = "LinearAttention",
    .summary = "Attention through a matrix of state, which each step's key and value update.",
    .notes =
        "At each step the state is multiplied by e^decay, and then gains key * value'. A delta "
        "rule first replaces the value by beta * (value - state' key). The output is scale * "
        "state' query. It is computed in FP64.",
    .verified = ONNX_VERIFIED, .meaning = "linear_attention",
    .inputs = PORTS({"query", .doc = "[batch, steps, heads * size]"}, {"key"}, {"value"},
                    {"past_state", TYPE_U, PORT_OPTIONAL},
                    {"decay", TYPE_T, PORT_OPTIONAL, "For each head, or each element of its key."},
                    {"beta", TYPE_T, PORT_OPTIONAL, "For each head, or one for all."}),
    .outputs = PORTS({"output"}, {"present_state", TYPE_U},
                     {"states", TYPE_U, PORT_OPTIONAL, "The state after each step."}),
    .types[TYPE_U].accepted = ON_FLOATS & ~ON_F64,
    .attrs = ATTRS(attrs, COMMON_ATTRS,
                   {ATTR(attrs, v_num_heads, ATTR_INT), .fallback = "0", .max = INT32_MAX,
                    .doc = "Heads in value; 0 for kv_num_heads."}),
    .tolerance = WITHIN(1e-4, 1e-5), .infer = infer, .prepare = prepare, .propose = propose);
