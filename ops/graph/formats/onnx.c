/* .onnx files. The graphs point into what protobuf-c unpacked, and not into the file. */
#include <string.h>

#include "ops/core/byte_string.h"
#include "ops/graph/onnx_functions.h"
#include "ops/graph/onnx_tensor.h"
#include "ops/graph/readers.h"
#include "ops/graph/step.h"

enum {
    KIND_REAL = 1,
    KIND_INTEGER,
    KIND_TEXT,
    KIND_TENSOR,
    KIND_GRAPH,
    KIND_REALS,
    KIND_INTEGERS,
    KIND_TEXTS,
    KIND_TYPE = 13
};

/* Before it, every initializer had to be listed as an input, so that meant nothing. */
enum { IR_WITH_OVERRIDES = 4 };

typedef struct {
    op_ctx *ctx;
    const Onnx__Model *file;
    const external_data *external;
    graph_module *module;
    size_t graph_room;
    bool has_blamed_subgraph;
} file_reader;

typedef struct {
    op_ctx *ctx;
    file_reader *whole;
    const Onnx__Graph *message;
    graph *g;
    size_t depth; /* 0 for the main graph */
} reader;

/* 0 if the model does not import the domain. */
static int opset_of(const Onnx__Model *file, const char *domain)
{
    for (size_t i = file->n_opsets; i-- > 0;) {
        int64_t version = file->opsets[i]->version;
        if (version > 0 && strcmp(onnx_domain(file->opsets[i]->domain), domain) == 0)
            return version < INT32_MAX ? (int)version : INT32_MAX;
    }
    return 0;
}

/* Names are made printable in place, so that every mention of one still matches. */
static const char *name_of(char *name)
{
    if (!name)
        return "";
    make_printable(name);
    return name;
}

static const graph *subgraph_of(const reader *r, const graph_node *node, size_t position)
{
    return r->whole->module->graphs[node->subgraphs[position]];
}

static const char *captured_name(const graph *sub, size_t position)
{
    return graph_tensor_name(sub, sub->inputs[sub->input_count - sub->capture_count + position]);
}

/* While the graph has no room for its tensors, this only counts them. */
static void add_tensor(graph *g, const char *name)
{
    if (*name && g->tensors)
        g->tensors[g->tensor_count].tensor =
            (tensor){.name = name, .path = "/model", .shape.rank = RANK_UNKNOWN};
    g->tensor_count += *name != '\0';
}

static void add_defined_names(reader *r)
{
    const Onnx__Graph *m = r->message;
    for (size_t i = 0; i < m->n_inputs; i++)
        add_tensor(r->g, name_of(m->inputs[i]->name));
    for (size_t i = 0; i < m->n_initializers; i++)
        add_tensor(r->g, name_of(m->initializers[i]->name));
    for (size_t i = 0; i < m->n_nodes; i++)
        for (size_t k = 0; k < m->nodes[i]->n_outputs; k++)
            add_tensor(r->g, name_of(m->nodes[i]->outputs[k]));
}

/* What a subgraph uses and does not define, it captures from the graph around it. */
static void add_used_names(reader *r)
{
    const Onnx__Graph *m = r->message;
    if (r->depth == 0)
        return;
    for (size_t i = 0; i < m->n_nodes; i++) {
        const graph_node *node = &r->g->nodes[i];
        for (size_t k = 0; k < m->nodes[i]->n_inputs; k++)
            add_tensor(r->g, name_of(m->nodes[i]->inputs[k]));
        for (size_t s = 0; s < node->subgraph_count; s++)
            for (size_t k = 0; k < subgraph_of(r, node, s)->capture_count; k++)
                add_tensor(r->g, captured_name(subgraph_of(r, node, s), k));
    }
    for (size_t i = 0; i < m->n_outputs; i++)
        add_tensor(r->g, name_of(m->outputs[i]->name));
}

/* A tensor for each name, once. The captured ones come last. */
static bool collect_tensors(reader *r)
{
    graph *g = r->g;
    add_defined_names(r);
    size_t defined = g->tensor_count, kept = 0;
    add_used_names(r);
    g->tensors = ctx_zeroed(r->ctx, g->tensor_count, sizeof *g->tensors);
    bool *is_first = ctx_alloc(r->ctx, g->tensor_count, sizeof(bool));
    if (!g->tensors || !is_first)
        return false;
    g->tensor_count = 0;
    add_defined_names(r);
    add_used_names(r);
    if (!index_names(r->ctx, g))
        return false;
    for (size_t i = 0; i < g->tensor_count; i++)
        is_first[i] = graph_find(g, graph_tensor_name(g, i)) == i;
    for (size_t i = 0; i < g->tensor_count; i++) {
        if (!is_first[i])
            continue;
        g->tensors[kept++] = g->tensors[i];
        g->capture_count += i >= defined;
    }
    g->tensor_count = kept;
    return index_names(r->ctx, g);
}

/* An empty name leaves the tensor out. */
static bool find_name(reader *r, size_t node, const char *name, size_t *index)
{
    *index = graph_find(r->g, name);
    return *index != NOWHERE || !*name ||
           fail_model(r->ctx, "%s reads %s, which the model does not have",
                      node_phrase(r->g, node).text, quoted(name).text);
}

static bool find_names(reader *r, size_t node, char **names, size_t given, size_t *indexes,
                       size_t *count)
{
    for (size_t i = 0; i < given; i++) {
        if (!find_name(r, node, name_of(names[i]), &indexes[i]))
            return false;
        *count = indexes[i] != NOWHERE ? i + 1 : *count;
    }
    return true;
}

static bool connect_captures(reader *r, size_t index, graph *sub)
{
    graph_node *node = &r->g->nodes[index];
    if (!(sub->captures = ctx_alloc(r->ctx, sub->capture_count, sizeof(size_t))))
        return false;
    for (size_t i = 0; i < sub->capture_count; i++) {
        if (!find_name(r, index, captured_name(sub, i), &sub->captures[i]))
            return false;
        node->inputs[node->input_count++] = sub->captures[i];
    }
    return true;
}

static bool connect_node(reader *r, size_t index)
{
    const Onnx__Node *m = r->message->nodes[index];
    graph_node *node = &r->g->nodes[index];
    for (size_t i = 0; i < node->subgraph_count; i++)
        node->capture_count += subgraph_of(r, node, i)->capture_count;
    node->inputs = ctx_alloc(r->ctx, m->n_inputs + node->capture_count, sizeof(size_t));
    node->outputs = ctx_alloc(r->ctx, m->n_outputs, sizeof(size_t));
    if (!node->inputs || !node->outputs ||
        !find_names(r, index, m->inputs, m->n_inputs, node->inputs, &node->input_count) ||
        !find_names(r, index, m->outputs, m->n_outputs, node->outputs, &node->output_count))
        return false;
    /* A subgraph gives all its outputs, named or not. */
    node->output_count = node->subgraph_count > 0 ? m->n_outputs : node->output_count;
    for (size_t i = 0; i < node->subgraph_count; i++)
        if (!connect_captures(r, index, r->whole->module->graphs[node->subgraphs[i]]))
            return false;
    return true;
}

static bool read_graph(file_reader *whole, const Onnx__Graph *message, size_t depth);

/* The attribute becomes the subgraph's index in the module. */
static bool read_graph_attribute(reader *r, const ProtobufCBinaryData *bytes, graph_node *node,
                                 attr_value *value)
{
    if (!check_depth(r->ctx, r->depth + 1))
        return false;
    const Onnx__Graph *message =
        onnx_unpack(r->ctx, &onnx__graph__descriptor, bytes->data, bytes->len);
    if (!message)
        return ctx_check_memory(r->ctx) &&
               fail_model(r->ctx, "the graph %s is damaged", quoted(value->name).text);
    size_t index = node->subgraphs[node->subgraph_count++] = r->whole->module->graph_count;
    *value = (attr_value){value->name, VALUE_INT, .integer = (int64_t)index};
    if (read_graph(r->whole, message, r->depth + 1))
        return true;
    if (!r->whole->has_blamed_subgraph)
        blame_subgraph(r->ctx, index);
    r->whole->has_blamed_subgraph = true;
    return false;
}

static bool read_tensor_attribute(reader *r, const Onnx__Tensor *message, graph_node *node,
                                  attr_value *value)
{
    graph_tensor *t = ctx_zeroed(r->ctx, 1, sizeof *t);
    if (!t)
        return false;
    t->tensor = (tensor){.name = value->name, .path = "/model"};
    *value = (attr_value){value->name, VALUE_TENSOR, .tensor = &t->tensor};
    if (!read_onnx_constant(r->ctx, message, r->whole->external, t))
        return false;
    if (!t->lack)
        return true;
    *value = (attr_value){value->name, VALUE_TEXT, .text = "(not read)"};
    phrase problem = {0};
    phrase_add(&problem, "its tensor has %s, which opserve lacks", t->lack);
    return set_problem(r->ctx, node, ERR_UNSUPPORTED, problem.text);
}

/* An operator takes a list of names as one text, with commas between them. NULL on failure. */
static char *joined_texts(op_ctx *ctx, const Onnx__Attribute *m)
{
    size_t size = 0;
    for (size_t i = 0; i < m->n_texts; i++)
        size += m->texts[i].len + 1;
    char *joined = ctx_zeroed(ctx, size + 1, 1), *end = joined;
    for (size_t i = 0; joined && i < m->n_texts; i++) {
        if (i > 0)
            *end++ = ',';
        if (m->texts[i].len > 0)
            end = mempcpy(end, m->texts[i].data, m->texts[i].len);
    }
    if (joined)
        make_printable(joined);
    return joined;
}

static bool takes_tensor(const graph_node *node, const char *name)
{
    const attr_def *def = node->op ? attr_find(node_version(node)->attrs, name) : NULL;
    return def && def->type == ATTR_TENSOR;
}

/* Strings that are data, such as stop words, become a tensor and keep every byte. */
static bool read_strings_attribute(op_ctx *ctx, const Onnx__Attribute *m, attr_value *value)
{
    const bool is_list = m->kind == KIND_TEXTS;
    const ProtobufCBinaryData *texts = is_list ? m->texts : &m->text;
    tensor *t = ctx_alloc(ctx, 1, sizeof *t);
    if (!t)
        return false;
    *t = (tensor){value->name, "/model", DT_BYTES, {is_list, {(int64_t)m->n_texts}}};
    *value = (attr_value){value->name, VALUE_TENSOR, .tensor = t};
    bool done = tensor_allocate(ctx, t);
    for (size_t i = 0; done && i < tensor_count(t); i++)
        done = element_set_string(
            ctx, t->data, i,
            (byte_span){texts[i].len > 0 ? (const char *)texts[i].data : "", texts[i].len});
    return done;
}

static bool read_attribute(reader *r, const Onnx__Attribute *m, graph_node *node, attr_value *value)
{
    const char *name = value->name = name_of(m->name);
    if (m->kind == KIND_TENSOR && m->tensor)
        return read_tensor_attribute(r, m->tensor, node, value);
    if (m->kind == KIND_GRAPH && m->graph.len > 0)
        return read_graph_attribute(r, &m->graph, node, value);
    if ((m->kind == KIND_TEXT || m->kind == KIND_TEXTS) && takes_tensor(node, name))
        return read_strings_attribute(r->ctx, m, value);
    const tensor *typed =
        m->kind == KIND_TYPE && m->type ? onnx_empty_value(r->ctx, m->type) : NULL;
    if (typed) {
        *value = (attr_value){name, VALUE_TENSOR, .tensor = typed};
    } else if (m->kind == KIND_TEXT && m->text.len == 0 && strcmp(name, "auto_pad") == 0) {
        /* Some exporters write it so, and onnxruntime takes that. */
        *value = (attr_value){name, VALUE_TEXT, .text = "NOTSET"};
    } else if (m->kind == KIND_REAL) {
        *value = (attr_value){name, VALUE_REAL, .real = m->real};
    } else if (m->kind == KIND_INTEGER) {
        *value = (attr_value){name, VALUE_INT, .integer = m->integer};
    } else if (m->kind == KIND_INTEGERS) {
        *value = (attr_value){name, VALUE_INTS, .ints = {m->n_integers, m->integers}};
    } else if (m->kind == KIND_TEXT) {
        *value = (attr_value){name, VALUE_TEXT,
                              .text = ctx_string(r->ctx, (const char *)m->text.data, m->text.len)};
    } else if (m->kind == KIND_TEXTS) {
        *value = (attr_value){name, VALUE_TEXT, .text = joined_texts(r->ctx, m)};
    } else if (m->kind == KIND_REALS) {
        double *reals = ctx_alloc(r->ctx, m->n_reals, sizeof *reals);
        for (size_t i = 0; reals && i < m->n_reals; i++)
            reals[i] = m->reals[i];
        *value = (attr_value){name, VALUE_REALS, .reals = {m->n_reals, reals}};
    } else {
        *value = (attr_value){name, VALUE_TEXT, .text = "(not read)"};
        set_problem(r->ctx, node, ERR_UNSUPPORTED,
                    "an attribute holds a type, a sparse tensor, or a list of graphs or tensors");
    }
    return ctx_check_memory(r->ctx);
}

/* Reports go by a node's first output. If the file leaves that out, as it may an LSTM's, it is
 * named after the next one. */
static bool name_first_output(op_ctx *ctx, const Onnx__Node *m)
{
    for (size_t i = 1; i < m->n_outputs && !*m->outputs[0]; i++)
        if (*m->outputs[i] && !(m->outputs[0] = ctx_printf(ctx, "%s#first", m->outputs[i])))
            return false;
    return true;
}

static bool read_operator(reader *r, size_t index)
{
    const Onnx__Node *m = r->message->nodes[index];
    graph_node *node = &r->g->nodes[index];
    const char *domain = onnx_domain(m->domain);
    const op_dialect *dialect = dialect_of_domain(domain);
    phrase foreign = {0};
    if (!dialect)
        phrase_add(&foreign, "onnx.%s", domain);
    if (strcmp(domain, "com.microsoft.nchwc") == 0 &&
        !set_problem(r->ctx, node, ERR_UNSUPPORTED,
                     "its layout is that of the processor which optimized the model, and the file "
                     "does not state it; have onnxruntime save the model at ORT_ENABLE_EXTENDED"))
        return false;
    if (!set_operator(r->ctx, node, dialect ? dialect->name : foreign.text, name_of(m->op)))
        return false;
    node->name = *name_of(m->name) ? m->name : NULL;
    node->opset = opset_of(r->whole->file, domain);
    if (node->op && node->opset == 0)
        return fail_model(r->ctx, "the model has %s, but imports no ONNX opset for it",
                          node_phrase(r->g, index).text);
    node->attrs = ctx_alloc(r->ctx, node->attr_count = m->n_attributes, sizeof(attr_value));
    node->subgraphs = ctx_alloc(r->ctx, m->n_attributes, sizeof(size_t));
    if (!node->attrs || !node->subgraphs || !name_first_output(r->ctx, m))
        return false;
    for (size_t i = 0; i < m->n_attributes; i++)
        if (!read_attribute(r, m->attributes[i], node, &node->attrs[i]))
            return r->whole->has_blamed_subgraph
                       ? false
                       : error_prefix(r->ctx, node_phrase(r->g, index).text);
    return true;
}

/* Of two with one name the last counts, as in onnxruntime. */
static bool read_initializers(reader *r)
{
    for (size_t i = r->message->n_initializers; i-- > 0;) {
        const Onnx__Tensor *m = r->message->initializers[i];
        size_t index = graph_find(r->g, name_of(m->name));
        if (index != NOWHERE && !r->g->tensors[index].tensor.is_weight &&
            !read_onnx_constant(r->ctx, m, r->whole->external, &r->g->tensors[index]))
            return blame_first_reader(r->ctx, r->g, index);
    }
    return true;
}

/* Gives a tensor its declared type. `index` comes back as NOWHERE if the graph has no such name. */
static bool declare_value(reader *r, const Onnx__Value *value, size_t *index)
{
    *index = graph_find(r->g, name_of(value->name));
    graph_tensor *t = *index == NOWHERE ? NULL : &r->g->tensors[*index];
    return !t || t->tensor.dtype || t->tensor.is_weight || read_onnx_type(r->ctx, value->type, t);
}

static bool declare_listed_value(reader *r, const Onnx__Value *value, size_t *index)
{
    return declare_value(r, value, index) &&
           (*index != NOWHERE ||
            fail_model(r->ctx, "no node writes %s", quoted(name_of(value->name)).text));
}

/* An input that has an initializer counts as a constant. */
static bool read_inputs(reader *r)
{
    const Onnx__Graph *m = r->message;
    graph *g = r->g;
    if (!(g->inputs = ctx_alloc(r->ctx, m->n_inputs + g->capture_count, sizeof(size_t))))
        return false;
    for (size_t i = 0, index; i < m->n_inputs; i++) {
        if (!declare_listed_value(r, m->inputs[i], &index))
            return false;
        graph_tensor *t = &g->tensors[index];
        if (t->tensor.is_weight)
            t->is_overridable = r->depth == 0 && r->whole->file->ir_version >= IR_WITH_OVERRIDES;
        else
            g->inputs[g->input_count++] = index;
    }
    for (size_t index = g->tensor_count - g->capture_count; index < g->tensor_count; index++)
        g->inputs[g->input_count++] = index;
    return true;
}

static bool read_outputs_and_others(reader *r)
{
    const Onnx__Graph *m = r->message;
    graph *g = r->g;
    if (!(g->outputs = ctx_alloc(r->ctx, g->output_count = m->n_outputs, sizeof(size_t))))
        return false;
    for (size_t i = 0; i < m->n_outputs; i++)
        if (!declare_listed_value(r, m->outputs[i], &g->outputs[i]))
            return false;
    for (size_t i = 0, index; i < m->n_others; i++)
        if (!declare_value(r, m->others[i], &index))
            return false;
    return true;
}

/* NULL on failure. */
static graph *add_graph(file_reader *whole)
{
    graph_module *module = whole->module;
    if (module->graph_count == whole->graph_room) {
        whole->graph_room = 2 * whole->graph_room + 1;
        graph **graphs = ctx_alloc(whole->ctx, whole->graph_room, sizeof(graph *));
        if (!graphs)
            return NULL;
        for (size_t i = 0; i < module->graph_count; i++)
            graphs[i] = module->graphs[i];
        module->graphs = graphs;
    }
    return module->graphs[module->graph_count++] = ctx_zeroed(whole->ctx, 1, sizeof(graph));
}

/* Its subgraphs are read first, since what they capture are tensors of this graph too. */
static bool read_graph(file_reader *whole, const Onnx__Graph *message, size_t depth)
{
    op_ctx *ctx = whole->ctx;
    if (message->n_sparse_initializers > 0)
        return fail(ctx, ERR_UNSUPPORTED, "/model",
                    "opserve lacks sparse initializers; make them dense");
    graph *g = add_graph(whole);
    if (!g || !(g->nodes = ctx_zeroed(ctx, g->node_count = message->n_nodes, sizeof *g->nodes)))
        return false;
    g->name = *name_of(message->name) ? message->name : NULL;
    reader r = {ctx, whole, message, g, depth};
    for (size_t i = 0; i < g->node_count; i++)
        if (!read_operator(&r, i))
            return false;
    if (!collect_tensors(&r))
        return false;
    for (size_t i = 0; i < g->node_count; i++)
        if (!connect_node(&r, i))
            return false;
    return read_initializers(&r) && read_inputs(&r) && read_outputs_and_others(&r) &&
           sort_nodes(ctx, g);
}

static bool read_module(op_ctx *ctx, const model_bytes *file, graph_module *module)
{
    Onnx__Model *message =
        file->size > 0 ? onnx_unpack(ctx, &onnx__model__descriptor, file->bytes, file->size) : NULL;
    if (!ctx_check_memory(ctx))
        return false;
    if (!message || !message->graph)
        return fail_model(ctx,
                          "the file's %zu bytes are no whole .onnx model, and no model of another "
                          "format that opserve reads; is it truncated, or still compressed?",
                          file->size);
    return onnx_inline_functions(ctx, message) &&
           read_graph(&(file_reader){ctx, message, file->external, module}, message->graph, 0);
}

const model_format onnx_format = {"onnx", .read = read_module};
