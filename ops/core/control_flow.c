#include "ops/core/control_flow.h"

size_t passed_count(const op_node *node, size_t first)
{
    size_t end = node->input_count;
    while (end > first && !tensor_is_present(&node->in[end - 1]))
        end--;
    return end > first ? end - first : 0;
}

bool require_passed_inputs(op_ctx *ctx, const op_node *node, size_t first)
{
    for (size_t i = first, end = first + passed_count(node, first); i < end; i++)
        if (!tensor_is_present(&node->in[i]))
            return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                        "input %zu is left out, but the subgraph takes it", i);
    return true;
}

held_tensor *pass_inputs(op_ctx *ctx, const op_node *node, size_t first, size_t before)
{
    size_t count = passed_count(node, first);
    held_tensor *places = ctx_zeroed(ctx, before + count, sizeof *places);
    for (size_t i = 0; places && i < count; i++)
        places[before + i].tensor = node->in[first + i];
    return places;
}

void swap_places(held_tensor *inputs, held_tensor *results, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        held_tensor used = inputs[i];
        inputs[i] = results[i];
        results[i] = used;
    }
}

void infer_either(tensor *out, const tensor *a, const tensor *b)
{
    const tensor *typed = tensor_is_present(a) ? a : b;
    if (tensor_is_present(typed) && (b->dtype == typed->dtype || !tensor_is_present(b))) {
        out->dtype = typed->dtype;
        out->held = typed->held;
    }
    out->shape = a->shape;
    if (a->shape.rank != b->shape.rank)
        out->shape.rank = RANK_UNKNOWN;
    for (int axis = 0; axis < out->shape.rank; axis++)
        if (a->shape.dims[axis] != b->shape.dims[axis])
            out->shape.dims[axis] = SIZE_UNKNOWN;
}

bool read_condition(op_ctx *ctx, const tensor *t, const char *role, bool *holds)
{
    if (t->dtype != DT_BOOL || tensor_count(t) != 1)
        return fail(ctx, ERR_SHAPE, "/model", "%s is %s of shape %s; it must be one BOOL", role,
                    dtype_name(t->dtype), shape_phrase(&t->shape).text);
    *holds = tensor_integer(t, 0) != 0;
    return true;
}

void set_result(tensor *out, const held_tensor *result)
{
    out->dtype = result->tensor.dtype;
    out->held = result->tensor.held;
    out->shape = result->tensor.shape;
    out->data = result->tensor.data;
    out->origin = result->tensor.origin;
}

bool infer_branch(op_ctx *ctx, op_node *node)
{
    const branch_attrs *a = node->attrs;
    const attr_def *names = node->def->attrs;
    size_t inputs = passed_count(node, 1), outputs = node->output_count;
    const subgraph_outline *when_true =
        session_subgraph(ctx, names[0].name, a->when_true, inputs, outputs);
    const subgraph_outline *when_false =
        when_true ? session_subgraph(ctx, names[1].name, a->when_false, inputs, outputs) : NULL;
    if (!when_false)
        return false;
    for (size_t i = 0; i < outputs; i++)
        infer_either(&node->out[i], &when_true->outputs[i], &when_false->outputs[i]);
    return require_passed_inputs(ctx, node, 1);
}

static bool execute_branch(op_ctx *ctx, const op_node *node, const void *state)
{
    const branch_attrs *a = node->attrs;
    const held_tensor *inputs = pass_inputs(ctx, node, 1, 0);
    held_tensor *results = ctx_zeroed(ctx, node->output_count, sizeof *results);
    bool holds;
    if (!inputs || !results || !read_condition(ctx, &node->in[0], "the condition", &holds) ||
        !ctx->session->invoke(ctx, (size_t)(holds ? a->when_true : a->when_false), inputs, results))
        return false;
    for (size_t i = 0; i < node->output_count; i++)
        set_result(&node->out[i], &results[i]);
    return true;
}

bool prepare_branch(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute_branch;
    return true;
}
