#include "ops/dialects/microsoft/shared/self_attention.h"

#include <inttypes.h>

enum { OUTPUT, PRESENT };
enum { PARTS = 3 }; /* Q, K and V */

static bool read_head_sizes(op_ctx *ctx, const op_node *node, head_sizes *s)
{
    const head_attrs *a = node->attrs;
    const tensor *weights = &node->in[SELF_WEIGHTS];
    if (a->qkv_hidden_sizes.count == 0) {
        const bool divides =
            split_size(ctx, weights, 1, PARTS * s->heads, "3 * num_heads", &s->head_size);
        s->value_size = s->head_size;
        return divides;
    }
    const int64_t *sizes = a->qkv_hidden_sizes.values;
    if (a->qkv_hidden_sizes.count != PARTS || sizes[0] != sizes[1] || sizes[0] % s->heads != 0 ||
        sizes[2] % s->heads != 0)
        return fail_attribute(ctx, "qkv_hidden_sizes",
                              "give 3 multiples of num_heads, which is %" PRId64
                              ", and the first two equal",
                              s->heads);
    s->head_size = sizes[0] / s->heads;
    s->value_size = sizes[2] / s->heads;
    return require_shaped(ctx, weights, SHAPE_OF(SIZE_UNKNOWN, sizes[0] + sizes[1] + sizes[2]),
                          "[input size, the sum of qkv_hidden_sizes]");
}

static bool read_sizes(op_ctx *ctx, const op_node *node, const self_ports *ports, head_sizes *s)
{
    const tensor *input = &node->in[SELF_INPUT], *weights = &node->in[SELF_WEIGHTS],
                 *past = &node->in[ports->past];
    if (!require_layout(ctx, input, 3, SELF_INPUT_DOC) ||
        !require_shaped(ctx, weights, SHAPE_OF(size_on(input, 2), SIZE_UNKNOWN),
                        SELF_WEIGHTS_DOC) ||
        !require_shaped(ctx, &node->in[SELF_BIAS], SHAPE_OF(size_on(weights, 1)),
                        "[the weights' columns]"))
        return false;
    *s = (head_sizes){size_on(input, 0), ((const head_attrs *)node->attrs)->num_heads,
                      size_on(input, 1)};
    if (!read_head_sizes(ctx, node, s) ||
        !require_shaped(ctx, past, SHAPE_OF(2, s->batch, s->heads, SIZE_UNKNOWN, s->head_size),
                        SELF_PAST_DOC))
        return false;
    s->past = tensor_is_present(past) ? size_on(past, 3) : 0;
    s->keys = size_sum(s->past, s->queries);
    const bool has_history = tensor_is_present(past) || node->output_count > PRESENT;
    return !has_history || s->head_size == s->value_size ||
           fail_attribute(
               ctx, "qkv_hidden_sizes",
               "past and present hold keys and values of one size; give three equal sizes");
}

bool infer_self_attention(op_ctx *ctx, op_node *node, const self_ports *ports)
{
    const head_attrs *a = node->attrs;
    head_sizes s;
    if (!refuse_if_used(ctx, a->do_rotary, "/attributes", "do_rotary") ||
        !refuse_if_used(ctx, a->past_present_share_buffer, "/attributes",
                        "past_present_share_buffer") ||
        !read_sizes(ctx, node, ports, &s))
        return false;
    if (node->output_count > PRESENT)
        node->out[PRESENT].shape = SHAPE_OF(2, s.batch, s.heads, s.keys, s.head_size);
    node->work = (double)tensor_count(&node->in[SELF_INPUT]) *
                 fabs((double)size_on(&node->in[SELF_WEIGHTS], 1));
    return infer_heads(ctx, node, &s, &node->in[ports->mask],
                       optional_input(node, ports->score_bias));
}

pipe_value projection_scratch(pipeline *p)
{
    shape sizes = p->node->in[SELF_INPUT].shape;
    sizes.dims[2] = p->node->in[SELF_WEIGHTS].shape.dims[1];
    return pipeline_scratch(p, "projected", DT_F32, sizes);
}

/* The heads that start at column `first` of each token's row. */
static head_view heads_from_column(const tensor *projected, int64_t first, int64_t size)
{
    head_view view = heads_of(projected, 1);
    view.data = (float *)view.data + first;
    view.head_step = (size_t)size;
    return view;
}

/* The keys, which are half 0 of a past or a present, or the values. */
static head_view half_of(const tensor *both, size_t half)
{
    if (!tensor_is_present(both))
        return (head_view){0};
    tensor one = *both;
    one.shape = shape_reduced(&both->shape, 1, false);
    one.data = (char *)both->data + half * tensor_bytes(&one);
    return heads_of(&one, (size_t)one.shape.dims[1]);
}

enum { STAGE_PROJECTED, STAGE_MASK, STAGE_PAST, STAGE_SCORE_BIAS };

static bool attend_to_projection(op_ctx *ctx, const op_node *node, const void *state)
{
    static const tensor absent;
    const head_sizes *s = state;
    const tensor *projected = &node->in[STAGE_PROJECTED], *past = &node->in[STAGE_PAST];
    const tensor *present = node->output_count > PRESENT ? &node->out[PRESENT] : &absent;
    const int64_t hidden = s->heads * s->head_size;
    const head_operands operands = {
        .queries = heads_from_column(projected, 0, s->head_size),
        .keys = {heads_from_column(projected, hidden, s->head_size), half_of(past, 0),
                 half_of(present, 0)},
        .values = {heads_from_column(projected, 2 * hidden, s->value_size), half_of(past, 1),
                   half_of(present, 1)},
        .mask = &node->in[STAGE_MASK],
        .score_bias = &node->in[STAGE_SCORE_BIAS]};
    return attend_with_history(ctx, node, s, &operands);
}

bool finish_self_attention(pipeline *p, op_plan *plan, const self_ports *ports,
                           pipe_value projected)
{
    const pipe_value outputs[] = {pipeline_output(p, OUTPUT), pipeline_output(p, PRESENT)};
    const pipe_value score_bias = ports->score_bias == NO_PORT ? NO_VALUE : ports->score_bias;
    stage *s =
        pipeline_add(p, "the attention", VALUES(projected, ports->mask, ports->past, score_bias),
                     (value_list){p->node->output_count, outputs});
    head_sizes *sizes = ctx_alloc(p->ctx, 1, sizeof *sizes);
    if (!s || !sizes || !read_sizes(p->ctx, p->node, ports, sizes))
        return false;
    s->plan = (op_plan){sizes, attend_to_projection};
    return pipeline_finish(p, plan);
}

void draft_self_attention(op_draft *draft, const self_ports *ports)
{
    const bool has_past = tensor_is_present(&draft->in[ports->past]);
    head_sizes s = draft_head_sizes(draft, has_past);
    if (!has_past && attr_find(draft->def->attrs, "qkv_hidden_sizes") && !draft->is_example &&
        rng_one_in(draft->rng, 2)) {
        s.value_size = draft_small_size(draft, 6);
        const int64_t sizes[] = {s.heads * s.head_size, s.heads * s.head_size,
                                 s.heads * s.value_size};
        draft_set_ints(draft, "qkv_hidden_sizes", sizes, PARTS);
    }
    const int64_t depth = draft_size(draft), columns = s.heads * (2 * s.head_size + s.value_size);
    draft->in[SELF_INPUT].shape = SHAPE_OF(s.batch, s.queries, depth);
    draft->in[SELF_WEIGHTS].shape = SHAPE_OF(depth, columns);
    draft_input(draft, SELF_BIAS, SHAPE_OF(columns), -1, 1);
    draft_input(draft, ports->past, SHAPE_OF(2, s.batch, s.heads, s.past, s.head_size), -1, 1);
    draft_mask(draft, ports->mask, true, &s);
    /* onnxruntime takes no bias beside a past, and no past without a present. */
    if (ports->score_bias != NO_PORT && has_past)
        draft_omit(&draft->in[ports->score_bias]);
    else if (ports->score_bias != NO_PORT)
        draft_score_bias(draft, ports->score_bias, &s);
    draft->call.output_count = has_past ? PRESENT + 1 : 1;
}
