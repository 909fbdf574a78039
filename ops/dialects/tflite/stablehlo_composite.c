#include "ops/core/control_flow.h"
#include "ops/dialects/tflite/shared/tflite.h"

typedef struct {
    int64_t decomposition_subgraph_index, composite_attributes_format, version;
    const char *name;
    int_list composite_attributes;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    const subgraph_outline *body =
        session_subgraph(ctx, "decomposition_subgraph_index", a->decomposition_subgraph_index,
                         passed_count(node, 0), node->output_count);
    for (size_t i = 0; body && i < node->output_count; i++)
        infer_either(&node->out[i], &body->outputs[i], &body->outputs[i]);
    return body && require_passed_inputs(ctx, node, 0);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const size_t body = (size_t)((const attrs *)node->attrs)->decomposition_subgraph_index;
    const held_tensor *inputs = pass_inputs(ctx, node, 0, 0);
    held_tensor *results = ctx_zeroed(ctx, node->output_count, sizeof *results);
    if (!inputs || !results || !ctx->session->invoke(ctx, body, inputs, results))
        return false;
    for (size_t i = 0; i < node->output_count; i++)
        set_result(&node->out[i], &results[i]);
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

const op_def tflite_stablehlo_composite[] = {
    {
        .name = "STABLEHLO_COMPOSITE",
        .summary = "The outputs of the subgraph that spells a named operation out.",
        .notes = "Only the subgraph counts. A delegate may run a kernel of its own for the name, "
                 "which opserve does not follow.",
        .verified = TFLITE_RUN,
        .meaning = "call",
        .traits = CALLS_SUBGRAPHS,
        .inputs = PORTS({"input", TYPE_T, PORT_PASSES_VALUES}),
        .outputs = PORTS({"output", TYPE_T, PORT_PASSES_VALUES}),
        .types[TYPE_T] = {ON_EVERY_VALUE},
        .attrs = ATTRS(attrs, {ATTR(attrs, decomposition_subgraph_index, ATTR_INT)},
                       {ATTR(attrs, name, ATTR_TEXT), .fallback = ""},
                       {ATTR(attrs, version, ATTR_INT), .fallback = "0"},
                       {ATTR(attrs, composite_attributes, ATTR_INTS), .optional = true},
                       {ATTR(attrs, composite_attributes_format, ATTR_INT), .fallback = "0"}),
        .infer = infer,
        .prepare = prepare,
    },
    {0},
};
