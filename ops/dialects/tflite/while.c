#include "ops/dialects/tflite/shared/while.h"

#include "ops/core/control_flow.h"
#include "ops/dialects/tflite/shared/tflite.h"

bool tflite_infer_while(op_ctx *ctx, op_node *node)
{
    const while_options *a = node->attrs;
    size_t count = passed_count(node, 0);
    if (count != node->output_count)
        return fail(ctx, ERR_INPUT_COUNT, "/outputs", "it has %zu input%s, but %zu output%s", count,
                    plural(count), node->output_count, plural(node->output_count));
    if (!session_subgraph(ctx, "cond_subgraph_index", a->cond_subgraph_index, count, 1))
        return false;
    const subgraph_outline *body =
        session_subgraph(ctx, "body_subgraph_index", a->body_subgraph_index, count, count);
    for (size_t i = 0; body && i < count; i++)
        infer_either(&node->out[i], &node->in[i], &body->outputs[i]);
    return body && require_passed_inputs(ctx, node, 0);
}

static bool test_condition(op_ctx *ctx, const while_options *a, const held_tensor *values,
                           held_tensor *verdict, bool *holds)
{
    return ctx->session->invoke(ctx, (size_t)a->cond_subgraph_index, values, verdict) &&
           read_condition(ctx, &verdict->tensor, "the condition", holds);
}

/* The runtime copies the body's outputs over its inputs one by one. So an output that is only an
 * earlier input gets that input's next value, not its last. */
static bool pass_on_in_order(op_ctx *ctx, const while_options *a, held_tensor *results)
{
    const subgraph_outline *body = &ctx->session->subgraphs[a->body_subgraph_index];
    for (size_t i = 0; i < body->output_count; i++) {
        size_t input = body->passed_inputs[i];
        if (input < i && !hold_tensor(ctx, &results[i], &results[input].tensor))
            return false;
    }
    return true;
}

static bool run_loop(op_ctx *ctx, const op_node *node, bool passes_in_order)
{
    const while_options *a = node->attrs;
    held_tensor *values = pass_inputs(ctx, node, 0, 0), verdict = {0};
    held_tensor *results = ctx_zeroed(ctx, node->output_count, sizeof *results);
    bool goes_on;
    if (!values || !results || !test_condition(ctx, a, values, &verdict, &goes_on))
        return false;
    while (goes_on) {
        if (!ctx->session->invoke(ctx, (size_t)a->body_subgraph_index, values, results) ||
            (passes_in_order && !pass_on_in_order(ctx, a, results)))
            return false;
        swap_places(values, results, node->output_count);
        if (!test_condition(ctx, a, values, &verdict, &goes_on))
            return false;
    }
    for (size_t i = 0; i < node->output_count; i++)
        set_result(&node->out[i], &values[i]);
    return true;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    return run_loop(ctx, node, true);
}

static bool execute_simultaneously(op_ctx *ctx, const op_node *node, const void *state)
{
    return run_loop(ctx, node, false);
}

bool prepare_simultaneous_while(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute_simultaneously;
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

const op_def tflite_while[] = {
    {
        .name = "WHILE",
        .summary = "Replaces its values by a subgraph's results, for as long as another says so.",
        .notes = "A body that passes an input on to a later position gives there that input's next "
                 "value, so a swap of two values loses one. TFLite Micro swaps them.",
        .verified = TFLITE_RUN,
        .meaning = "loop",
        .traits = CALLS_SUBGRAPHS,
        .inputs = PORTS({"input", TYPE_T, PORT_PASSES_VALUES}),
        .outputs = PORTS({"output", TYPE_T, PORT_PASSES_VALUES}),
        .types[TYPE_T] = {ON_EVERY_VALUE},
        .attrs = ATTRS(while_options, {ATTR(while_options, cond_subgraph_index, ATTR_INT)},
                       {ATTR(while_options, body_subgraph_index, ATTR_INT)}),
        .infer = tflite_infer_while,
        .prepare = prepare,
    },
    {0},
};
