#include <string.h>

#include "ops/graph/plan.h"
#include "ops/graph/readers.h"

const char *const model_suffixes[] = {".tflite", ".circle", ".onnx", NULL};

char *copy_name(op_ctx *ctx, const char *text, size_t size)
{
    char *name = ctx_string(ctx, text, size);
    if (name)
        make_printable(name);
    return name;
}

bool set_problem(op_ctx *ctx, graph_node *node, error_code code, const char *text)
{
    if (!node->problem) {
        node->problem = copy_name(ctx, text, strlen(text));
        node->problem_code = code;
    }
    return node->problem != NULL;
}

bool set_operator(op_ctx *ctx, graph_node *node, const char *dialect, const char *name)
{
    char *full = ctx_printf(ctx, "%.60s.%.100s", dialect, name);
    if (!full)
        return false;
    make_printable(full);
    node->op = registry_lookup(full);
    node->op_name = node->op ? node->op->name : full;
    return node->op || set_problem(ctx, node, ERR_UNSUPPORTED, "opserve lacks this operator");
}

bool set_constant(op_ctx *ctx, tensor *t, const void *bytes, size_t size)
{
    if (!shape_is_known(&t->shape) || size != tensor_bytes(t))
        return fail_model(ctx, "the weights %s have %zu bytes, but %s of shape %s takes %zu",
                          quoted(t->name).text, size, dtype_name(t->dtype),
                          shape_phrase(&t->shape).text, tensor_bytes(t));
    bool is_usable =
        size > 0 && t->dtype != DT_BOOL && (uintptr_t)bytes % dtype_size(t->dtype) == 0;
    t->data = is_usable ? (void *)bytes : ctx_copy(ctx, bytes, size);
    for (size_t i = 0; t->data && t->dtype == DT_BOOL && i < size; i++)
        ((uint8_t *)t->data)[i] = ((uint8_t *)t->data)[i] != 0;
    t->is_weight = true;
    return t->data != NULL;
}

bool blame_first_reader(op_ctx *ctx, const graph *g, size_t tensor_index)
{
    for (size_t i = 0; i < g->node_count; i++)
        for (size_t k = 0; k < g->nodes[i].input_count; k++)
            if (g->nodes[i].inputs[k] == tensor_index)
                return error_prefix(ctx, node_phrase(g, i).text);
    return false;
}

static bool check_node(op_ctx *ctx, graph *g, size_t index, bool *is_defined)
{
    graph_node *node = &g->nodes[index];
    for (size_t i = 0; i < node->input_count + node->output_count; i++) {
        bool is_input = i < node->input_count;
        size_t at = is_input ? node->inputs[i] : node->outputs[i - node->input_count];
        if (at == NOWHERE)
            continue;
        graph_tensor *t = &g->tensors[at];
        if (is_input && !is_defined[at])
            return fail_model(ctx,
                              "%s reads %s, which has no values and which no earlier node writes; "
                              "the graph has a cycle or is out of order",
                              node_phrase(g, index).text, quoted(t->tensor.name).text);
        if (!is_input && is_defined[at])
            return fail_model(ctx, "%s writes %s, which already has values",
                              node_phrase(g, index).text, quoted(t->tensor.name).text);
        is_defined[at] = true;
        t->producer = is_input ? t->producer : index;
        phrase lack = {0};
        if (t->lack)
            phrase_add(&lack, "%s has %s, which opserve lacks", quoted(t->tensor.name).text,
                       t->lack);
        if (t->lack && !set_problem(ctx, node, ERR_UNSUPPORTED, lack.text))
            return false;
    }
    bool has_result = node->output_count > 0 && node->outputs[0] != NOWHERE;
    return has_result || set_problem(ctx, node, ERR_UNSUPPORTED, "its first output is left out");
}

static bool check_order(op_ctx *ctx, graph *g)
{
    bool *is_defined = ctx_zeroed(ctx, g->tensor_count, sizeof(bool));
    if (!is_defined)
        return false;
    for (size_t i = 0; i < g->input_count; i++) {
        graph_tensor *in = &g->tensors[g->inputs[i]];
        if (is_defined[g->inputs[i]] || (!in->tensor.dtype && !in->lack))
            return fail_model(ctx, "the input %s is listed twice, or has no datatype",
                              quoted(in->tensor.name).text);
        is_defined[g->inputs[i]] = true;
        in->tensor.data = NULL;
        in->tensor.is_weight = false;
    }
    for (size_t i = 0; i < g->tensor_count; i++) {
        is_defined[i] |= g->tensors[i].tensor.is_weight;
        g->tensors[i].producer = NOWHERE;
    }
    for (size_t i = 0; i < g->node_count; i++)
        if (!check_node(ctx, g, i, is_defined))
            return false;
    for (size_t i = 0; i < g->output_count; i++)
        if (!is_defined[g->outputs[i]])
            return fail_model(ctx, "no node writes the output %s",
                              quoted(graph_tensor_name(g, g->outputs[i])).text);
    return g->output_count > 0 || fail_model(ctx, "the model has no outputs");
}

/* Shapes that cannot work make the file invalid. Any other refusal leaves the rest of it usable. */
static bool settle_nodes(op_ctx *ctx, graph *g)
{
    arena_mark before = ctx->arena->top;
    tensor *inputs = ctx_alloc(ctx, g->input_count, sizeof *inputs);
    op_error **refusals = ctx_zeroed(ctx, g->node_count, sizeof(op_error *));
    if (!inputs || !refusals)
        return false;
    for (size_t i = 0; i < g->input_count; i++)
        inputs[i] = g->tensors[g->inputs[i]].tensor;
    const tensor *inferred = graph_infer(ctx, g, inputs, refusals);
    bool has_refusals = false;
    for (size_t i = 0; inferred && i < g->node_count; i++) {
        const op_error *refusal = refusals[i];
        has_refusals |= refusal != NULL;
        if (refusal && refusal->code == ERR_SHAPE)
            return fail_model(ctx, "node %zu: %s", i, refusal->message);
        if (refusal && !set_problem(ctx, &g->nodes[i],
                                    refusal->code == ERR_UNSUPPORTED ? ERR_UNSUPPORTED : ERR_MODEL,
                                    refusal->message))
            return false;
    }
    for (size_t i = 0; inferred && i < g->tensor_count; i++) {
        g->tensors[i].tensor.dtype = inferred[i].dtype;
        g->tensors[i].tensor.shape = inferred[i].shape;
    }
    if (!has_refusals) /* or else their texts lie among what inference left behind */
        arena_rewind(ctx->arena, before);
    return inferred != NULL;
}

static bool has_identifier(const void *bytes, size_t size, const char *identifier)
{
    return size >= 8 && memcmp((const char *)bytes + 4, identifier, 4) == 0;
}

bool graph_keeps_file(const void *bytes, size_t size)
{
    return has_identifier(bytes, size, "TFL3") || has_identifier(bytes, size, "CIR0");
}

bool graph_read(op_ctx *ctx, const void *bytes, size_t size, const external_data *external,
                graph *g)
{
    static const char lfs_pointer[] = "version https://git-lfs";
    *g = (graph){0};
    if (size >= sizeof lfs_pointer && memcmp(bytes, lfs_pointer, sizeof lfs_pointer - 1) == 0)
        return fail_model(ctx, "the file is a Git LFS pointer, not a model; run `git lfs pull`");
    bool is_read = graph_keeps_file(bytes, size)
                       ? read_tflite(ctx, bytes, size, has_identifier(bytes, size, "CIR0"), g)
                       : read_onnx(ctx, bytes, size, external, g);
    return is_read && check_order(ctx, g) && settle_nodes(ctx, g);
}
