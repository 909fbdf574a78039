#include "ops/core/control_flow.h"
#include "ops/dialects/onnx/shared/containers.h"

typedef struct {
    int64_t body;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const subgraph_outline *body = session_subgraph(ctx, "body", ((const attrs *)node->attrs)->body,
                                                    passed_count(node, 0), node->output_count);
    for (size_t i = 0; body && i < node->output_count; i++) {
        node->out[i].held = (held_type){body->outputs[i].dtype};
        node->out[i].shape = (shape){1, {SIZE_UNKNOWN}};
    }
    return body && require_passed_inputs(ctx, node, 0);
}

static bool check_lengths(op_ctx *ctx, const op_node *node, size_t length)
{
    for (const tensor *in = node->in; in < node->in + node->input_count; in++)
        if (in->dtype == DT_SEQUENCE && container_count(in) != length)
            return fail_shape(ctx, in, "%s has %zu item%s, but the first sequence has %zu",
                              quoted(in->name).text, container_count(in),
                              plural(container_count(in)), length);
    return true;
}

/* A tensor goes to each turn whole. */
static bool take_item(op_ctx *ctx, const tensor *in, size_t index, held_tensor *item)
{
    if (in->dtype != DT_SEQUENCE) {
        item->tensor = *in;
        return true;
    }
    item->tensor = container_item(in, index);
    int64_t position = (int64_t)index;
    tensor inputs[] = {*in, {.dtype = DT_I64, .data = &position}};
    op_call call = {.inputs = inputs, .input_count = COUNT_OF(inputs)};
    return !ctx->session->record ||
           ctx->session->record(ctx, "onnx.SequenceAt", &call, &item->tensor);
}

/* `results` holds the results of one turn after those of another. */
static bool gather_output(op_ctx *ctx, const op_node *node, size_t output,
                          const held_tensor *results, size_t length)
{
    tensor *items = ctx_alloc(ctx, length, sizeof *items), *out = &node->out[output];
    if (!items)
        return false;
    for (size_t i = 0; i < length; i++) {
        items[i] = results[i * node->output_count + output].tensor;
        if (tensor_is_container(&items[i]) || items[i].dtype != items->dtype)
            return fail(ctx, ERR_MODEL, "/model",
                        "the body's output %s must be a tensor, of one datatype in every turn",
                        quoted(items[i].name).text);
        out->held = (held_type){items[i].dtype};
    }
    if (out->held.dtype == DT_NONE)
        return fail(ctx, ERR_MODEL, "/model",
                    "the body never ran, and the model does not declare the datatype of its "
                    "output %zu",
                    output);
    op_call call = {.inputs = items, .input_count = length};
    return container_make(ctx, out, items, length, false) &&
           (!ctx->session->record || length == 0 ||
            ctx->session->record(ctx, "onnx.SequenceConstruct", &call, out));
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const size_t body = (size_t)((const attrs *)node->attrs)->body;
    const size_t length = container_count(&node->in[0]), input_count = passed_count(node, 0);
    held_tensor *inputs = ctx_zeroed(ctx, input_count, sizeof *inputs);
    held_tensor *results = ctx_zeroed(ctx, length, node->output_count * sizeof *results);
    bool done = inputs && results && check_lengths(ctx, node, length);
    for (size_t turn = 0; done && turn < length; turn++) {
        for (size_t i = 0; done && i < input_count; i++)
            done = take_item(ctx, &node->in[i], turn, &inputs[i]);
        done = done && ctx->session->invoke(ctx, body, inputs, results + turn * node->output_count);
    }
    for (size_t i = 0; done && i < node->output_count; i++)
        done = gather_output(ctx, node, i, results, length);
    return done;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

const op_def onnx_sequence_map[] = {
    {
        .name = "SequenceMap",
        .since = 17,
        .summary = "Runs a subgraph on each item of a sequence, and lists its results.",
        .notes = "A further input that is a sequence gives each turn one item. A tensor goes to "
                 "every turn whole.",
        .verified = "Models run on onnxruntime 1.32.0 (CPU).",
        .meaning = "sequence_map",
        .traits = CALLS_SUBGRAPHS,
        .inputs = PORTS({"input_sequence"}, {"additional_inputs", TYPE_U, PORT_PASSES_VALUES}),
        .outputs = PORTS({"out_sequence", TYPE_T, PORT_VARIADIC}),
        .types = {[TYPE_T] = {ON_SEQUENCE}, [TYPE_U] = {ON_ALL | ON_SEQUENCE}},
        .attrs = ATTRS(attrs, {ATTR(attrs, body, ATTR_INT), .doc = "The subgraph."}),
        .infer = infer,
        .prepare = prepare,
    },
    {0},
};
