/* .onnx files. The graph points into what protobuf-c unpacked, and not into the file. */
#include <string.h>

#include "ops/graph/onnx_tensor.h"
#include "ops/graph/readers.h"

enum { KIND_REAL = 1, KIND_INTEGER, KIND_TEXT, KIND_TENSOR, KIND_REALS = 6, KIND_INTEGERS };

typedef struct {
    op_ctx *ctx;
    const Onnx__Graph *message;
    const external_data *external;
    int opset;
    graph *g;
} reader;

static bool is_standard(const char *domain)
{
    return !domain || !*domain || strcmp(domain, "ai.onnx") == 0;
}

/* Names are made printable in place, so that every mention of one still matches. */
static const char *name_of(char *name)
{
    if (!name)
        return "";
    make_printable(name);
    return name;
}

static void add_tensor(graph *g, char *name)
{
    if (*name_of(name))
        g->tensors[g->tensor_count++].tensor =
            (tensor){.name = name, .path = "/model", .shape.rank = RANK_UNKNOWN};
}

/* A tensor for each name that is an input, an initializer or a node's output, each once. */
static bool collect_tensors(reader *r)
{
    const Onnx__Graph *m = r->message;
    graph *g = r->g;
    size_t room = m->n_inputs + m->n_initializers;
    for (size_t i = 0; i < m->n_nodes; i++)
        room += m->nodes[i]->n_outputs;
    g->tensors = ctx_zeroed(r->ctx, room, sizeof *g->tensors);
    bool *is_first = ctx_alloc(r->ctx, room, sizeof(bool));
    if (!g->tensors || !is_first)
        return false;
    for (size_t i = 0; i < m->n_inputs; i++)
        add_tensor(g, m->inputs[i]->name);
    for (size_t i = 0; i < m->n_initializers; i++)
        add_tensor(g, m->initializers[i]->name);
    for (size_t i = 0; i < m->n_nodes; i++)
        for (size_t k = 0; k < m->nodes[i]->n_outputs; k++)
            add_tensor(g, m->nodes[i]->outputs[k]);
    if (!index_names(r->ctx, g))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < g->tensor_count; i++)
        is_first[i] = graph_find(g, graph_tensor_name(g, i)) == i;
    for (size_t i = 0; i < g->tensor_count; i++)
        if (is_first[i])
            g->tensors[kept++] = g->tensors[i];
    g->tensor_count = kept;
    return index_names(r->ctx, g);
}

static bool read_names(reader *r, size_t node, char **names, size_t given, size_t **indexes,
                       size_t *count)
{
    *indexes = ctx_alloc(r->ctx, given, sizeof(size_t));
    for (size_t i = 0; *indexes && i < given; i++) {
        const char *name = name_of(names[i]);
        (*indexes)[i] = graph_find(r->g, name);
        if (*name && (*indexes)[i] == NOWHERE)
            return fail_model(r->ctx, "%s reads %s, which the model does not have",
                              node_phrase(r->g, node).text, quoted(name).text);
        *count = *name ? i + 1 : *count;
    }
    return *indexes != NULL;
}

static bool read_tensor_attribute(reader *r, const Onnx__Tensor *message, graph_node *node,
                                  attr_value *value)
{
    graph_tensor *t = ctx_zeroed(r->ctx, 1, sizeof *t);
    if (!t)
        return false;
    t->tensor = (tensor){.name = value->name, .path = "/model"};
    *value = (attr_value){value->name, VALUE_TENSOR, .tensor = &t->tensor};
    if (!read_onnx_constant(r->ctx, message, r->external, t))
        return false;
    if (!t->lack)
        return true;
    *value = (attr_value){value->name, VALUE_TEXT, .text = "(not read)"};
    phrase problem = {0};
    phrase_add(&problem, "its tensor has %s, which opserve lacks", t->lack);
    return set_problem(r->ctx, node, ERR_UNSUPPORTED, problem.text);
}

static bool read_attribute(reader *r, const Onnx__Attribute *m, graph_node *node, attr_value *value)
{
    const char *name = value->name = name_of(m->name);
    if (m->kind == KIND_TENSOR && m->tensor)
        return read_tensor_attribute(r, m->tensor, node, value);
    if (m->kind == KIND_REAL) {
        *value = (attr_value){name, VALUE_REAL, .real = m->real};
    } else if (m->kind == KIND_INTEGER) {
        *value = (attr_value){name, VALUE_INT, .integer = m->integer};
    } else if (m->kind == KIND_INTEGERS) {
        *value = (attr_value){name, VALUE_INTS, .ints = {m->n_integers, m->integers}};
    } else if (m->kind == KIND_TEXT) {
        *value = (attr_value){name, VALUE_TEXT,
                              .text = copy_name(r->ctx, (const char *)m->text.data, m->text.len)};
    } else if (m->kind == KIND_REALS) {
        double *reals = ctx_alloc(r->ctx, m->n_reals, sizeof *reals);
        for (size_t i = 0; reals && i < m->n_reals; i++)
            reals[i] = m->reals[i];
        *value = (attr_value){name, VALUE_REALS, .reals = {m->n_reals, reals}};
    } else {
        *value = (attr_value){name, VALUE_TEXT, .text = "(not read)"};
        set_problem(r->ctx, node, ERR_UNSUPPORTED, "an attribute holds a graph, strings or a type");
    }
    return ctx_check_memory(r->ctx);
}

static bool read_node(reader *r, size_t index)
{
    const Onnx__Node *m = r->message->nodes[index];
    graph_node *node = &r->g->nodes[index];
    phrase dialect = {"onnx"};
    if (!is_standard(m->domain))
        phrase_add(&dialect, ".%s", m->domain);
    if (!set_operator(r->ctx, node, dialect.text, name_of(m->op)) ||
        !read_names(r, index, m->inputs, m->n_inputs, &node->inputs, &node->input_count) ||
        !read_names(r, index, m->outputs, m->n_outputs, &node->outputs, &node->output_count))
        return false;
    if (node->op && r->opset == 0)
        return fail_model(r->ctx, "the model has %s, but imports no ONNX opset",
                          node_phrase(r->g, index).text);
    node->name = *name_of(m->name) ? m->name : NULL;
    node->opset = r->opset;
    node->attrs = ctx_alloc(r->ctx, node->attr_count = m->n_attributes, sizeof(attr_value));
    for (size_t i = 0; node->attrs && i < m->n_attributes; i++)
        if (!read_attribute(r, m->attributes[i], node, &node->attrs[i]))
            return error_prefix(r->ctx, node_phrase(r->g, index).text);
    return node->attrs != NULL;
}

static bool read_initializers(reader *r)
{
    for (size_t i = 0; i < r->message->n_initializers; i++) {
        const Onnx__Tensor *m = r->message->initializers[i];
        size_t index = graph_find(r->g, name_of(m->name));
        if (index != NOWHERE && r->g->tensors[index].tensor.is_weight)
            return fail_model(r->ctx, "two initializers are called %s", quoted(m->name).text);
        if (index != NOWHERE && !read_onnx_constant(r->ctx, m, r->external, &r->g->tensors[index]))
            return blame_first_reader(r->ctx, r->g, index);
    }
    return true;
}

/* Gives tensors their declared types; with `listed`, also lists them. An input that has an
 * initializer counts as a constant. */
static bool read_values(reader *r, Onnx__Value **values, size_t count, size_t **listed,
                        size_t *listed_count)
{
    if (listed && !(*listed = ctx_alloc(r->ctx, count, sizeof(size_t))))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *name = name_of(values[i]->name);
        size_t index = graph_find(r->g, name);
        if (index == NOWHERE && listed)
            return fail_model(r->ctx, "no node writes %s", quoted(name).text);
        if (index == NOWHERE)
            continue;
        graph_tensor *t = &r->g->tensors[index];
        if (!t->tensor.dtype && !t->tensor.is_weight && !read_onnx_type(r->ctx, values[i]->type, t))
            return false;
        if (listed && !(t->tensor.is_weight && listed == &r->g->inputs))
            (*listed)[(*listed_count)++] = index;
    }
    return true;
}

static void *allocate(void *memory, size_t size)
{
    return arena_alloc(memory, size);
}

static void leave_to_the_arena(void *memory, void *block)
{
}

bool read_onnx(op_ctx *ctx, const void *bytes, size_t size, const external_data *external, graph *g)
{
    ProtobufCAllocator allocator = {allocate, leave_to_the_arena, ctx->arena};
    const Onnx__Model *file = size > 0 ? onnx__model__unpack(&allocator, size, bytes) : NULL;
    if (!ctx_check_memory(ctx))
        return false;
    if (!file || !file->graph)
        return fail_model(ctx,
                          "the file's %zu bytes are no .tflite or .circle model, and no whole "
                          ".onnx one; is it truncated, or still compressed?",
                          size);
    const Onnx__Graph *m = file->graph;
    if (m->n_sparse_initializers > 0)
        return fail(ctx, ERR_UNSUPPORTED, "/model",
                    "opserve lacks sparse initializers; make them dense");
    reader r = {ctx, m, external, .g = g};
    for (size_t i = 0; i < file->n_opsets; i++)
        if (is_standard(file->opsets[i]->domain) && file->opsets[i]->version > 0)
            r.opset =
                file->opsets[i]->version < INT32_MAX ? (int)file->opsets[i]->version : INT32_MAX;
    g->format = "onnx";
    g->nodes = ctx_zeroed(ctx, g->node_count = m->n_nodes, sizeof *g->nodes);
    if (!g->nodes || !collect_tensors(&r))
        return false;
    for (size_t i = 0; i < g->node_count; i++)
        if (!read_node(&r, i))
            return false;
    return read_initializers(&r) &&
           read_values(&r, m->inputs, m->n_inputs, &g->inputs, &g->input_count) &&
           read_values(&r, m->outputs, m->n_outputs, &g->outputs, &g->output_count) &&
           read_values(&r, m->others, m->n_others, NULL, NULL);
}
