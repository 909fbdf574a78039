#include "ops/graph/onnx_functions.h"

#include <stdlib.h>
#include <string.h>

#include "ops/graph/onnx_tensor.h"
#include "ops/graph/readers.h"

typedef struct {
    op_ctx *ctx;
    Onnx__Model *model; /* its functions are sorted */
    bool *is_open;      /* by function: a call of it is being replaced */
    bool *has_imported; /* by function: the model has its opsets */
    size_t call_count;
} inliner;

/* What a function calls one of its inputs or outputs, and what the caller does. */
typedef struct {
    const char *formal;
    char *actual;
} binding;

/* One call. Outside every function there is none, and NULL stands for it. */
typedef struct {
    const Onnx__Node *caller;
    const Onnx__Function *function;
    const char *prefix;
    binding *bindings; /* sorted */
    size_t binding_count;
} call_scope;

typedef struct {
    Onnx__Node **nodes;
    size_t count, room;
} node_list;

static const char *text_or_empty(const char *text)
{
    return text ? text : "";
}

static int by_identity(const void *a, const void *b)
{
    const Onnx__Function *x = *(Onnx__Function *const *)a, *y = *(Onnx__Function *const *)b;
    int order = strcmp(text_or_empty(x->name), text_or_empty(y->name));
    order = order != 0 ? order : strcmp(onnx_domain(x->domain), onnx_domain(y->domain));
    return order != 0 ? order : strcmp(text_or_empty(x->overload), text_or_empty(y->overload));
}

static int by_formal(const void *a, const void *b)
{
    return strcmp(((const binding *)a)->formal, ((const binding *)b)->formal);
}

static bool is_known_operator(const Onnx__Node *node)
{
    const op_dialect *dialect = dialect_of_domain(onnx_domain(node->domain));
    if (!dialect)
        return false;
    phrase name = {0};
    phrase_add(&name, "%s.%.100s", dialect->name, text_or_empty(node->op));
    const op_entry *op = registry_lookup(name.text);
    return op && strcmp(op->name, name.text) == 0;
}

/* The place of the function that the node calls, or NOWHERE. An operator of that name comes first,
 * as in onnxruntime. */
static size_t find_function(const inliner *job, const Onnx__Node *node)
{
    Onnx__Function wanted = {.name = node->op, .domain = node->domain, .overload = node->overload};
    Onnx__Function *key = &wanted, **all = job->model->functions;
    Onnx__Function **found =
        bsearch(&key, all, job->model->n_functions, sizeof(Onnx__Function *), by_identity);
    return found && !is_known_operator(node) ? (size_t)(found - all) : NOWHERE;
}

static bool append_node(op_ctx *ctx, node_list *list, Onnx__Node *node)
{
    if (list->count == list->room) {
        list->room = 2 * list->room + 8;
        Onnx__Node **larger = ctx_alloc(ctx, list->room, sizeof(Onnx__Node *));
        if (!larger)
            return false;
        for (size_t i = 0; i < list->count; i++)
            larger[i] = list->nodes[i];
        list->nodes = larger;
    }
    list->nodes[list->count++] = node;
    return true;
}

/* What the caller's graph calls a tensor of the function. NULL only if memory ran out. */
static char *renamed(op_ctx *ctx, const call_scope *scope, char *name)
{
    if (!scope || !name || !*name)
        return name;
    const binding *bound =
        bsearch(&(binding){name}, scope->bindings, scope->binding_count, sizeof *bound, by_formal);
    return bound ? bound->actual : ctx_printf(ctx, "%s%s", scope->prefix, name);
}

static char **renamed_list(op_ctx *ctx, const call_scope *scope, char **names, size_t count)
{
    char **list = ctx_alloc(ctx, count, sizeof(char *));
    for (size_t i = 0; list && i < count; i++)
        list[i] = renamed(ctx, scope, names[i]);
    return list;
}

static void rename_values(op_ctx *ctx, const call_scope *scope, Onnx__Value **values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i]->name = renamed(ctx, scope, values[i]->name);
}

static bool add_node(inliner *job, const call_scope *scope, const Onnx__Node *original,
                     size_t depth, node_list *list);

static bool inline_graph(inliner *job, const call_scope *scope, Onnx__Graph *g, size_t depth)
{
    op_ctx *ctx = job->ctx;
    node_list list = {0};
    for (size_t i = 0; i < g->n_nodes; i++)
        if (!add_node(job, scope, g->nodes[i], depth, &list))
            return false;
    g->nodes = list.nodes;
    g->n_nodes = list.count;
    rename_values(ctx, scope, g->inputs, g->n_inputs);
    rename_values(ctx, scope, g->outputs, g->n_outputs);
    rename_values(ctx, scope, g->others, g->n_others);
    for (size_t i = 0; i < g->n_initializers; i++)
        g->initializers[i]->name = renamed(ctx, scope, g->initializers[i]->name);
    return ctx_check_memory(ctx);
}

/* A subgraph stays packed, as the reader expects it. A damaged one is left for that to refuse. */
static bool inline_packed_graph(inliner *job, const call_scope *scope, ProtobufCBinaryData *packed,
                                size_t depth)
{
    op_ctx *ctx = job->ctx;
    if (!check_depth(ctx, depth))
        return false;
    Onnx__Graph *g = onnx_unpack(ctx, &onnx__graph__descriptor, packed->data, packed->len);
    if (!g)
        return ctx_check_memory(ctx);
    if (!inline_graph(job, scope, g, depth) ||
        !(packed->data = ctx_alloc(ctx, onnx__graph__get_packed_size(g), 1)))
        return false;
    packed->len = onnx__graph__pack(g, packed->data);
    return true;
}

static const Onnx__Attribute *attribute_named(Onnx__Attribute *const *list, size_t count,
                                              const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(text_or_empty(list[i]->name), name) == 0)
            return list[i];
    return NULL;
}

/* The call's attribute of that name, or the function's default. NULL if there is neither. */
static const Onnx__Attribute *referred_attribute(const call_scope *scope, const char *name)
{
    const Onnx__Node *caller = scope->caller;
    const Onnx__Attribute *given = attribute_named(caller->attributes, caller->n_attributes, name);
    return given ? given
                 : attribute_named(scope->function->defaults, scope->function->n_defaults, name);
}

/* Gives `node` attributes of its own. One that refers to nothing is left out. */
static bool settle_attributes(inliner *job, const call_scope *scope, Onnx__Node *node, size_t depth)
{
    op_ctx *ctx = job->ctx;
    Onnx__Attribute **stated = node->attributes;
    size_t count = node->n_attributes;
    if (!(node->attributes = ctx_alloc(ctx, count, sizeof(Onnx__Attribute *))))
        return false;
    node->n_attributes = 0;
    for (size_t i = 0; i < count; i++) {
        const char *reference = scope ? text_or_empty(stated[i]->reference) : "";
        const Onnx__Attribute *source =
            *reference ? referred_attribute(scope, reference) : stated[i];
        if (!source)
            continue;
        Onnx__Attribute *own = ctx_copy(ctx, source, sizeof *own);
        if (!own)
            return false;
        own->name = stated[i]->name;
        node->attributes[node->n_attributes++] = own;
        /* A graph that the caller passed in has the caller's names already. */
        if (!*reference && own->graph.len > 0 &&
            !inline_packed_graph(job, scope, &own->graph, depth + 1))
            return false;
    }
    return true;
}

static bool imports_domain(const Onnx__Model *model, const char *domain)
{
    for (size_t i = 0; i < model->n_opsets; i++)
        if (strcmp(onnx_domain(model->opsets[i]->domain), domain) == 0)
            return true;
    return false;
}

/* Where both import a domain, ONNX requires that the function's operators are the same in both. */
static bool import_opsets(op_ctx *ctx, Onnx__Model *model, const Onnx__Function *function)
{
    for (size_t i = 0; i < function->n_opsets; i++) {
        const char *domain = onnx_domain(function->opsets[i]->domain);
        if (!dialect_of_domain(domain) || imports_domain(model, domain))
            continue;
        Onnx__Opset **opsets = ctx_alloc(ctx, model->n_opsets + 1, sizeof(Onnx__Opset *));
        if (!opsets)
            return false;
        for (size_t k = 0; k < model->n_opsets; k++)
            opsets[k] = model->opsets[k];
        opsets[model->n_opsets++] = function->opsets[i];
        model->opsets = opsets;
    }
    return true;
}

static bool is_bound(const call_scope *scope, const char *formal)
{
    for (size_t i = 0; i < scope->binding_count; i++)
        if (strcmp(scope->bindings[i].formal, formal) == 0)
            return true;
    return false;
}

/* An input that the call leaves out is left out of the nodes that read it. An output that the call
 * leaves out is a tensor of the function's own. */
static bool bind_names(op_ctx *ctx, call_scope *scope)
{
    static char left_out[] = "";
    const Onnx__Node *caller = scope->caller;
    const Onnx__Function *f = scope->function;
    if (caller->n_inputs > f->n_inputs || caller->n_outputs > f->n_outputs)
        return fail_model(ctx,
                          "the function %s has %zu input%s and %zu output%s, but a node calls it "
                          "with %zu and %zu",
                          quoted(text_or_empty(f->name)).text, f->n_inputs, plural(f->n_inputs),
                          f->n_outputs, plural(f->n_outputs), caller->n_inputs, caller->n_outputs);
    if (!(scope->bindings = ctx_alloc(ctx, f->n_inputs + f->n_outputs, sizeof(binding))))
        return false;
    for (size_t i = 0; i < f->n_inputs; i++)
        scope->bindings[scope->binding_count++] =
            (binding){f->inputs[i], i < caller->n_inputs ? caller->inputs[i] : left_out};
    for (size_t i = 0; i < caller->n_outputs; i++) {
        if (*caller->outputs[i] && !is_bound(scope, f->outputs[i]))
            scope->bindings[scope->binding_count++] = (binding){f->outputs[i], caller->outputs[i]};
        if (!ctx_check_time(ctx))
            return false;
    }
    qsort(scope->bindings, scope->binding_count, sizeof(binding), by_formal);
    return true;
}

/* A function may give back an input, or one tensor twice. No node of it writes such an output. */
static bool copy_passed_outputs(op_ctx *ctx, const call_scope *scope, node_list *list)
{
    static char identity[] = "Identity";
    const Onnx__Node *caller = scope->caller;
    for (size_t i = 0; i < caller->n_outputs; i++) {
        char *source = renamed(ctx, scope, scope->function->outputs[i]);
        if (!*caller->outputs[i] || source == caller->outputs[i])
            continue;
        Onnx__Node copy = ONNX__NODE__INIT;
        copy.op = identity;
        copy.n_inputs = copy.n_outputs = 1;
        copy.inputs = ctx_copy(ctx, &source, sizeof source);
        copy.outputs = &caller->outputs[i];
        if (!append_node(ctx, list, ctx_copy(ctx, &copy, sizeof copy)))
            return false;
    }
    return ctx_check_memory(ctx);
}

static bool add_call(inliner *job, const Onnx__Node *caller, size_t place, size_t depth,
                     node_list *list)
{
    op_ctx *ctx = job->ctx;
    const Onnx__Function *f = job->model->functions[place];
    const char *name = text_or_empty(f->name);
    if (job->is_open[place])
        return fail_model(ctx, "the function %s calls itself", quoted(name).text);
    call_scope scope = {caller, f, ctx_printf(ctx, "%s#%zu/", name, job->call_count++)};
    if (!scope.prefix || !check_depth(ctx, depth) || !bind_names(ctx, &scope) ||
        (!job->has_imported[place] && !import_opsets(ctx, job->model, f)))
        return false;
    job->is_open[place] = job->has_imported[place] = true;
    for (size_t i = 0; i < f->n_nodes; i++)
        if (!add_node(job, &scope, f->nodes[i], depth, list))
            return false;
    job->is_open[place] = false;
    return copy_passed_outputs(ctx, &scope, list);
}

/* Adds a copy of the node under the caller's names, or else the nodes of the function it calls. */
static bool add_node(inliner *job, const call_scope *scope, const Onnx__Node *original,
                     size_t depth, node_list *list)
{
    op_ctx *ctx = job->ctx;
    Onnx__Node *node = ctx_copy(ctx, original, sizeof *node);
    if (!node)
        return false;
    node->inputs = renamed_list(ctx, scope, node->inputs, node->n_inputs);
    node->outputs = renamed_list(ctx, scope, node->outputs, node->n_outputs);
    if (scope && *text_or_empty(node->name))
        node->name = ctx_printf(ctx, "%s%s", scope->prefix, node->name);
    if (!ctx_check_memory(ctx) || !ctx_check_time(ctx) ||
        !settle_attributes(job, scope, node, depth))
        return false;
    size_t place = find_function(job, node);
    return place == NOWHERE ? append_node(ctx, list, node)
                            : add_call(job, node, place, depth + 1, list);
}

bool onnx_inline_functions(op_ctx *ctx, Onnx__Model *model)
{
    size_t count = model->n_functions;
    if (count == 0)
        return true;
    qsort(model->functions, count, sizeof(Onnx__Function *), by_identity);
    inliner job = {ctx, model, ctx_zeroed(ctx, count, sizeof(bool)),
                   ctx_zeroed(ctx, count, sizeof(bool))};
    if (!job.is_open || !job.has_imported || !inline_graph(&job, NULL, model->graph, 0))
        return false;
    model->n_functions = 0;
    return true;
}
