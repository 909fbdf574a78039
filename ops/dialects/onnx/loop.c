/* The body takes the turn's number, the condition and the carried values. It gives the condition,
 * the carried values, and one slice of each scan output. */
#include "ops/dialects/onnx/shared/slices.h"

enum { IN_TRIP_COUNT, IN_CONDITION, IN_CARRIED };
enum { BODY_IN_TURN, BODY_IN_CONDITION, BODY_IN_CARRIED };
enum { BODY_OUT_CONDITION, BODY_OUT_CARRIED };

typedef struct {
    int64_t body;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    size_t carried = passed_count(node, IN_CARRIED);
    if (carried > node->output_count)
        return fail(ctx, ERR_INPUT_COUNT, "/outputs", "it carries %zu values, but has %zu output%s",
                    carried, node->output_count, plural(node->output_count));
    const subgraph_outline *body =
        session_subgraph(ctx, "body", ((const attrs *)node->attrs)->body, BODY_IN_CARRIED + carried,
                         BODY_OUT_CARRIED + node->output_count);
    for (size_t i = 0; body && i < node->output_count; i++) {
        const tensor *result = &body->outputs[BODY_OUT_CARRIED + i];
        infer_either(&node->out[i], i < carried ? &node->in[IN_CARRIED + i] : result, result);
        if (i >= carried)
            node->out[i].shape = with_new_axis(&result->shape, 0, SIZE_UNKNOWN);
    }
    return body && require_passed_inputs(ctx, node, IN_CARRIED);
}

/* The body may declare its first two inputs as scalars or as lists of one. */
static tensor one_value(const tensor *declared, dtype type, void *data)
{
    return (tensor){.dtype = type, .shape = {declared->shape.rank == 1, {1}}, .data = data};
}

typedef struct {
    size_t body, carried, scan_count;
    held_tensor *inputs, *results;
    slice_stack *scans;
    int64_t turn;
    bool goes_on;
} loop;

static bool take_turn(op_ctx *ctx, loop *l)
{
    if (!ctx->session->invoke(ctx, l->body, l->inputs, l->results) ||
        !read_condition(ctx, &l->results[BODY_OUT_CONDITION].tensor, "the body's condition",
                        &l->goes_on))
        return false;
    held_tensor *carried = l->results + BODY_OUT_CARRIED, *slices = carried + l->carried;
    for (size_t i = 0; i < l->scan_count; i++)
        if (!stack_push(ctx, &l->scans[i], &slices[i].tensor))
            return false;
    swap_places(l->inputs + BODY_IN_CARRIED, carried, l->carried);
    l->turn++;
    return true;
}

static bool set_outputs(op_ctx *ctx, const loop *l, const op_node *node)
{
    const tensor *declared = ctx->session->subgraphs[l->body].outputs + BODY_OUT_CARRIED;
    for (size_t i = 0; i < l->carried; i++)
        set_result(&node->out[i], &l->inputs[BODY_IN_CARRIED + i]);
    for (size_t i = l->carried; i < node->output_count; i++) {
        tensor *out = &node->out[i];
        if (l->turn > 0 ? !stack_finish(ctx, &l->scans[i - l->carried], 0, false, out)
                        : !set_empty_stack(ctx, &declared[i], 0, out))
            return false;
    }
    return true;
}

/* The body gets the two values in places of their own, which change between turns. */
static bool hold_turn(op_ctx *ctx, loop *l)
{
    const tensor *declared = ctx->session->subgraphs[l->body].inputs;
    tensor turn = one_value(&declared[BODY_IN_TURN], DT_I64, &l->turn);
    tensor condition = one_value(&declared[BODY_IN_CONDITION], DT_BOOL, &l->goes_on);
    return hold_tensor(ctx, &l->inputs[BODY_IN_TURN], &turn) &&
           hold_tensor(ctx, &l->inputs[BODY_IN_CONDITION], &condition);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *trips = &node->in[IN_TRIP_COUNT], *condition = &node->in[IN_CONDITION];
    if (tensor_is_present(trips) && tensor_count(trips) != 1)
        return fail_shape(ctx, trips, "M has shape %s; give one number",
                          shape_phrase(&trips->shape).text);
    size_t carried = passed_count(node, IN_CARRIED), scan_count = node->output_count - carried;
    loop l = {.body = (size_t)((const attrs *)node->attrs)->body,
              .carried = carried,
              .scan_count = scan_count,
              .inputs = pass_inputs(ctx, node, IN_CARRIED, BODY_IN_CARRIED),
              .results = ctx_zeroed(ctx, BODY_OUT_CARRIED + node->output_count, sizeof *l.results),
              .scans = ctx_zeroed(ctx, scan_count, sizeof *l.scans),
              .goes_on = true};
    if (!l.inputs || !l.results || !l.scans ||
        (tensor_is_present(condition) && !read_condition(ctx, condition, "cond", &l.goes_on)))
        return false;
    int64_t most = tensor_is_present(trips) ? tensor_integer(trips, 0) : INT64_MAX;
    while (l.goes_on && l.turn < most)
        if (!hold_turn(ctx, &l) || !take_turn(ctx, &l))
            return false;
    return set_outputs(ctx, &l, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

const op_def onnx_loop[] = {
    {
        .name = "Loop",
        .since = 1,
        .summary = "Runs a subgraph up to M times, while a condition holds.",
        .notes = "As in onnxruntime, the body's condition ends the loop even if cond is left out.",
        .verified = "Models run on onnxruntime 1.32.0 (CPU).",
        .meaning = "loop",
        .traits = CALLS_SUBGRAPHS,
        .inputs = PORTS({"M", TYPE_U, PORT_OPTIONAL}, {"cond", TYPE_V, PORT_OPTIONAL},
                        {"v_initial", TYPE_T, PORT_PASSES_VALUES}),
        .outputs = PORTS({"v_final_and_scan_outputs", TYPE_T, PORT_PASSES_VALUES}),
        .types = {[TYPE_T] = {ON_EVERY_VALUE}, [TYPE_U] = {ON_I64}, [TYPE_V] = {ON_BOOL}},
        .attrs = ATTRS(attrs, {ATTR(attrs, body, ATTR_INT)}),
        .infer = infer,
        .prepare = prepare,
    },
    {0},
};
