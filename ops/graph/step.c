#include "ops/graph/step.h"

bool blame_node(op_ctx *ctx, const graph *g, size_t index)
{
    error_code code = ctx->error.code;
    bool is_the_files = code == ERR_ATTRIBUTE || code == ERR_DATATYPE || code == ERR_QUANTIZATION ||
                        code == ERR_INPUT_COUNT;
    const node_moment moment = moment_of(g, index);
    return fail(ctx, is_the_files ? ERR_MODEL : code, "/model", "node %zu%s: %s", moment.node,
                moment_phrase(moment).text, ctx->error.message);
}

const op_def *node_version(const graph_node *node)
{
    const op_def *def = registry_version(node->op, node->opset);
    return def ? def : node->op->versions;
}

/* A file may carry quantization that its runtime never reads. */
static void drop_idle_quantization(const op_def *def, const port_def *ports, size_t index,
                                   tensor *t)
{
    const port_def *port = ports ? port_at(ports, index) : NULL;
    const type_rule *rule = port ? &def->types[port->type] : NULL;
    if (rule && !(port->flags & PORT_IGNORES_QUANTIZATION) &&
        !dtype_in(t->dtype, rule->quantized | rule->may_be_quantized))
        t->quant = (quantization){0};
}

bool graph_call(op_ctx *ctx, const graph *g, size_t index, const tensor *tensors,
                const op_arithmetic *arithmetic, op_call *call)
{
    const graph_node *node = &g->nodes[index];
    const op_def *def = node_version(node);
    size_t input_count = node->input_count - node->capture_count;
    tensor *all = ctx_zeroed(ctx, input_count + node->output_count, sizeof *all);
    if (!all)
        return false;
    *call = (op_call){.opset = op_has_opsets(node->op) ? node->opset : 0,
                      .arithmetic = *arithmetic,
                      .attrs = node->attrs,
                      .attr_count = node->attr_count,
                      .inputs = all,
                      .input_count = input_count,
                      .outputs = all + input_count,
                      .output_count = node->output_count};
    for (size_t i = 0; i < input_count; i++) {
        if (node->inputs[i] != NOWHERE)
            call->inputs[i] = tensors[node->inputs[i]];
        drop_idle_quantization(def, def->inputs, i, &call->inputs[i]);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i] == NOWHERE)
            continue;
        const tensor *declared = &g->tensors[node->outputs[i]].tensor;
        call->outputs[i] =
            (tensor){.dtype = declared->dtype, .quant = declared->quant, .held = declared->held};
        drop_idle_quantization(def, def->outputs, i, &call->outputs[i]);
    }
    return true;
}

/* After a refusal: whether to try again, in the reference arithmetic. */
static bool fall_back(const op_ctx *ctx, graph_step *step)
{
    error_code code = ctx->error.code;
    bool may_depend_on_arithmetic =
        code == ERR_UNSUPPORTED || code == ERR_DATATYPE || code == ERR_QUANTIZATION;
    if (!may_depend_on_arithmetic || arithmetic_is_reference(&step->arithmetic))
        return false;
    step->arithmetic = (op_arithmetic){0};
    step->fell_back = true;
    return true;
}

static bool infer_once(op_ctx *ctx, const graph_node *node, const op_call *call, graph_step *step)
{
    op_call own = *call;
    own.arithmetic = step->arithmetic;
    return node_infer(ctx, node->op, &own, &step->node);
}

static bool prepare_once(op_ctx *ctx, const graph_node *node, const op_call *call, graph_step *step)
{
    return infer_once(ctx, node, call, step) && node_prepare(ctx, &step->node, &step->plan);
}

typedef bool attempt(op_ctx *ctx, const graph_node *node, const op_call *call, graph_step *step);

static bool with_fallback(op_ctx *ctx, const graph_node *node, const op_call *call,
                          graph_step *step, attempt *try_once)
{
    if (try_once(ctx, node, call, step))
        return true;
    if (!fall_back(ctx, step))
        return false;
    const op_error own = ctx->error;
    if (try_once(ctx, node, call, step))
        return true;
    /* The chosen arithmetic may well take a datatype that the reference lacks. */
    if (ctx->error.code == ERR_DATATYPE && own.code == ERR_QUANTIZATION)
        ctx->error = own;
    return false;
}

bool step_infer(op_ctx *ctx, const graph_node *node, const op_call *call, graph_step *step)
{
    return with_fallback(ctx, node, call, step, infer_once);
}

bool step_prepare(op_ctx *ctx, const graph_node *node, const op_call *call, graph_step *step)
{
    return with_fallback(ctx, node, call, step, prepare_once);
}

/* A state that has no datatype is left out, as it is in the first step. */
bool has_typed_inputs(const graph *g, const graph_node *node, const tensor *tensors)
{
    for (size_t i = 0; i < node->input_count - node->capture_count; i++) {
        size_t t = node->inputs[i];
        if (t != NOWHERE && !tensor_is_present(&tensors[t]) && !g->tensors[t].is_variable)
            return false;
    }
    return true;
}

knowledge knowledge_of(const graph_node *node, const tensor *tensors)
{
    if (node->problem || node_uses_session(node))
        return KNOWS_TOO_LITTLE;
    const op_def *def = node_version(node);
    /* A generator may go on from one step to the next. */
    knowledge known = node_is_random(node) ? KNOWS_SHAPES : KNOWS_VALUES;
    for (size_t i = 0; def->inputs && i < node->input_count; i++) {
        const tensor *in = node->inputs[i] == NOWHERE ? NULL : &tensors[node->inputs[i]];
        unsigned flags = port_at(def->inputs, i)->flags;
        if (!in || in->data)
            continue;
        if (!tensor_is_present(in) || !shape_is_known(&in->shape) || (flags & PORT_VALUE) ||
            (def->traits & OP_SIZES_OUTPUTS))
            return KNOWS_TOO_LITTLE;
        known = flags & PORT_SHAPE_ONLY ? known : KNOWS_SHAPES;
    }
    return known;
}

void publish_outputs(const graph_node *own, const op_node *node, tensor *tensors)
{
    for (size_t i = 0; i < own->output_count; i++)
        if (own->outputs[i] != NOWHERE)
            take_value(&tensors[own->outputs[i]], &node->out[i]);
}

tensor *declared_tensors(op_ctx *ctx, const graph *g)
{
    tensor *tensors = ctx_alloc(ctx, g->tensor_count, sizeof *tensors);
    for (size_t i = 0; tensors && i < g->tensor_count; i++)
        tensors[i] = g->tensors[i].tensor;
    return tensors;
}
