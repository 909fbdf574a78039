/* What `inspect` tells of a model. */
#include "api/case/write.h"
#include "api/models/choices.h"
#include "api/reports/model.h"
#include "ops/graph/trial.h"

/* Such as a shape, an axis, or the scale of ONNX's QuantizeLinear. */
static bool is_short_constant(const tensor *t)
{
    return t->is_weight && t->data && !tensor_is_container(t) && t->dtype != DT_BYTES &&
           tensor_count(t) <= MAX_RANK;
}

static json_t *tensor_json(api_reply *reply, const graph *g, size_t index)
{
    const graph_tensor *t = &g->tensors[index];
    const size_t number = g->first_tensor + index;
    tensor described = t->tensor;
    described.data = NULL;
    json_t *object = reply_tensor(reply, &described);
    if (!tensor_is_present(&described))
        json_object_set_new(object, "datatype", json_null());
    json_object_set_new(object, "index", json_integer((json_int_t)number));
    json_object_set_new(object, "constant", json_boolean(t->tensor.is_weight));
    if (is_short_constant(&t->tensor))
        json_object_set_new(object, "values", reply_values(reply, &t->tensor));
    if (t->producer != NOWHERE)
        json_object_set_new(object, "node", json_integer((json_int_t)node_number(g, t->producer)));
    if (t->signature_name)
        json_object_set_new(object, "signature_name", json_string(t->signature_name));
    if (t->is_overridable)
        json_object_set_new(object, "overridable", json_true());
    return object;
}

static json_t *tensors_json(api_reply *reply, const graph *g, const size_t *indexes, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, tensor_json(reply, g, indexes ? indexes[i] : i));
    return list;
}

static json_t *names_json(const graph *g, const size_t *indexes, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, indexes[i] == NOWHERE
                                        ? json_null()
                                        : json_string(graph_tensor_name(g, indexes[i])));
    return list;
}

/* Two tensors of a .tflite file may have one name. */
static json_t *indexes_json(const graph *g, const size_t *indexes, size_t count)
{
    json_t *list = json_array();
    for (const size_t *t = indexes; t < indexes + count; t++)
        json_array_append_new(
            list, *t == NOWHERE ? json_null()
                                : json_integer((json_int_t)g->first_tensor + (json_int_t)*t));
    return list;
}

static json_t *attributes_json(api_reply *reply, const graph_node *node)
{
    json_t *attrs = json_object();
    for (size_t i = 0; i < node->attr_count; i++) {
        attr_value value = node->attrs[i];
        const attr_def *def =
            node->op ? attr_find(registry_default(node->op)->attrs, value.name) : NULL;
        for (int64_t k = 0; def && def->names && def->names[k] && value.kind == VALUE_INT; k++)
            if (k == value.integer && *def->names[k])
                value = (attr_value){value.name, VALUE_TEXT, .text = def->names[k]};
        tensor outline = value.kind == VALUE_TENSOR ? *value.tensor : (tensor){0};
        outline.data = tensor_count(&outline) <= MAX_RANK ? outline.data : NULL;
        json_object_set_new(attrs, value.name,
                            value.kind == VALUE_TENSOR ? reply_tensor(reply, &outline)
                                                       : attribute_json(reply, def, &value));
    }
    return attrs;
}

/* NULL if the node can run. */
static const char *problem_of(const module_outline *outline, const graph *g, size_t index)
{
    const node_refusal *refusal = &outline->refusals[g->first_node + index];
    return refusal_is_final(refusal) ? refusal->reason : NULL;
}

static json_t *nodes_json(api_reply *reply, const module_outline *outline, const graph *g)
{
    json_t *list = json_array();
    for (size_t index = 0; index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        json_t *subgraphs = node->subgraph_count > 0 ? json_array() : NULL;
        for (size_t i = 0; i < node->subgraph_count; i++)
            json_array_append_new(subgraphs, json_integer((json_int_t)node->subgraphs[i]));
        json_array_append_new(
            list, json_pack("{sI ss ss* so so so so so so* ss*}", "node",
                            (json_int_t)node_number(g, index), "op", node->op_name, "name",
                            node->name, "attributes", attributes_json(reply, node), "inputs",
                            names_json(g, node->inputs, node->input_count), "outputs",
                            names_json(g, node->outputs, node->output_count), "input_indexes",
                            indexes_json(g, node->inputs, node->input_count), "output_indexes",
                            indexes_json(g, node->outputs, node->output_count), "subgraphs",
                            subgraphs, "problem", problem_of(outline, g, index)));
    }
    return list;
}

static json_t *graph_json(api_reply *reply, const module_outline *outline, const graph *g)
{
    return json_pack("{so so so so}", "inputs", tensors_json(reply, g, g->inputs, g->input_count),
                     "outputs", tensors_json(reply, g, g->outputs, g->output_count), "nodes",
                     nodes_json(reply, outline, g), "tensors",
                     tensors_json(reply, g, NULL, g->tensor_count));
}

static json_t *subgraphs_json(api_reply *reply, const module_outline *outline,
                              const graph_module *module)
{
    json_t *list = json_array();
    for (size_t i = 1; i < module->graph_count; i++) {
        const graph *g = module->graphs[i];
        if (!g)
            continue;
        json_t *object = json_pack("{sI ss*}", "index", (json_int_t)i, "name", g->name);
        json_object_update(object, graph_json(reply, outline, g));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *signatures_json(const graph_module *module)
{
    json_t *names = json_array();
    for (size_t i = 0; i < module->signature_count; i++)
        json_array_append_new(names, json_string(module->signatures[i]));
    return json_pack("{ss* so}", "signature", module->signature, "signatures", names);
}

/* Adds to `list` one entry for each operator and reason. `seen` leads from those to its nodes. */
static void list_unsupported(api_reply *reply, const module_outline *outline, const graph *g,
                             json_t *list, json_t *seen)
{
    for (size_t i = 0; i < g->node_count; i++) {
        const char *op = g->nodes[i].op_name, *problem = problem_of(outline, g, i);
        const char *key = problem ? ctx_printf(reply->ctx, "%s %s", op, problem) : NULL;
        if (!key)
            continue;
        if (!json_object_get(seen, key)) {
            json_t *item = json_pack("{ss ss s[]}", "op", op, "reason", problem, "nodes");
            json_array_append(list, item);
            json_object_set(seen, key, json_object_get(item, "nodes"));
        }
        json_array_append_new(json_object_get(seen, key),
                              json_integer((json_int_t)node_number(g, i)));
    }
}

static void tensor_line(byte_chain *text, const graph *g, const char *role, size_t index)
{
    const tensor *t = &g->tensors[index].tensor;
    phrase facts = {0};
    phrase_add(&facts, "%s %s", tensor_is_present(t) ? dtype_name(t->dtype) : "?",
               shape_phrase(&t->shape).text);
    if (t->quant.count == 1)
        phrase_add(&facts, ", scale %.9g, zero point %d", tensor_scale(t), tensor_zero_point(t));
    else if (t->quant.count > 1)
        phrase_add(&facts, ", %zu scales on axis %d", t->quant.count, t->quant.axis);
    const char *alias = g->tensors[index].signature_name;
    text_line(text, "%10s #%-4zu %s  %s%s%s", role, g->first_tensor + index, facts.text, t->name,
              alias ? ", or " : "", alias ? alias : "");
}

static void graph_text(byte_chain *text, const module_outline *outline, const graph *g)
{
    for (size_t i = 0; i < g->input_count; i++)
        tensor_line(text, g, i < g->input_count - g->capture_count ? "input" : "captures",
                    g->inputs[i]);
    for (size_t i = 0; i < g->output_count; i++)
        tensor_line(text, g, "output", g->outputs[i]);
    for (size_t index = 0; index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        text_line(text, "%s%s", node_phrase(g, index).text,
                  problem_of(outline, g, index) ? " cannot run" : "");
        for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
            if (*t != NOWHERE)
                tensor_line(text, g, g->tensors[*t].tensor.is_weight ? "constant" : "reads", *t);
        for (size_t i = 0; i < node->subgraph_count; i++)
            text_line(text, "%10s subgraph %zu", "calls", node->subgraphs[i]);
        for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
            if (*t != NOWHERE)
                tensor_line(text, g, "writes", *t);
    }
}

static void module_text(byte_chain *text, const model *m, const module_outline *outline)
{
    const graph *g = &m->graph;
    text_line(text, "%s: %s, %zu node%s, %zu tensors", m->name, g->format, g->node_count,
              plural(g->node_count), g->tensor_count);
    for (size_t i = 0; g->module->signature_count > 1 && i < g->module->signature_count; i++)
        text_line(text, "%10s %s%s", "signature", g->module->signatures[i],
                  g->module->signatures[i] == g->module->signature ? " (shown here)" : "");
    graph_text(text, outline, g);
    for (size_t i = 1; i < g->module->graph_count; i++) {
        const graph *sub = g->module->graphs[i];
        if (!sub)
            continue;
        text_line(text, "subgraph %zu%s%s", i, sub->name ? ": " : "", sub->name ? sub->name : "");
        graph_text(text, outline, sub);
    }
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void unsupported_text(byte_chain *text, const json_t *unsupported)
{
    if (json_array_size(unsupported) > 0)
        text_line(text, "Unsupported:");
    for (size_t i = 0; i < json_array_size(unsupported) && ctx_check_memory(text->ctx); i++) {
        const json_t *item = json_array_get(unsupported, i);
        size_t count = json_array_size(json_object_get(item, "nodes"));
        text_line(text, "  %s, %zu node%s: %s", text_at(item, "op"), count, plural(count),
                  text_at(item, "reason"));
    }
}

typedef struct {
    const graph_module *module;
    const op_arithmetic *arithmetics;
    module_outline outline;
    const node_refusal *own_refusals; /* in each node's own arithmetic */
} inspection;

/* The refusal that a node gets from its own implementation, or else from every one. */
static const node_refusal *refusal_of(const inspection *found, size_t node)
{
    if (found->own_refusals[node].reason)
        return &found->own_refusals[node];
    return refusal_is_final(&found->outline.refusals[node]) ? &found->outline.refusals[node] : NULL;
}

static json_t *fallbacks_of(const inspection *found, byte_chain *text)
{
    json_t *list = json_array();
    for (size_t i = 0; i < found->module->node_count; i++) {
        const node_refusal *own = &found->own_refusals[i];
        const char *op = found->module->nodes[i]->op_name;
        if (!own->reason || refusal_is_final(&found->outline.refusals[i]))
            continue;
        if (json_array_size(list) == 0)
            text_line(text, "Refused in the chosen arithmetic, and so run as reference:");
        text_line(text, "  node %zu: %s", i, own->reason);
        json_array_append_new(list,
                              json_pack("{sI ss ss ss}", "node", (json_int_t)i, "op", op, "code",
                                        error_code_name(own->code), "reason", own->reason));
    }
    return list;
}

/* False if an implementation itself refuses a node, and null if only opserve does. */
static json_t *verdict_of(const inspection *found, byte_chain *text)
{
    size_t lacked = NOWHERE;
    for (size_t i = 0; i < found->module->node_count; i++) {
        const node_refusal *refusal = refusal_of(found, i);
        if (refusal && refusal->code != ERR_UNSUPPORTED) {
            text_line(text, "This model does not run in %s: node %zu (%s) is refused.",
                      arithmetic_base(&found->arithmetics[i])->title, i,
                      found->module->nodes[i]->op_name);
            return json_false();
        }
        lacked = refusal && lacked == NOWHERE ? i : lacked;
    }
    if (lacked == NOWHERE) {
        text_line(text, "Every node can run.");
        return json_true();
    }
    text_line(text,
              "opserve cannot tell whether this model runs in %s: it lacks node %zu (%s) there.",
              arithmetic_base(&found->arithmetics[lacked])->title, lacked,
              found->module->nodes[lacked]->op_name);
    return json_null();
}

bool describe_model_for_case(api_reply *reply, const model *m, const api_case *c)
{
    op_ctx *ctx = reply->ctx;
    const graph *g = &m->graph;
    op_arithmetic *arithmetics = ctx_alloc(ctx, g->module->node_count, sizeof *arithmetics);
    inspection found = {g->module, arithmetics};
    if (!arithmetics || !choose_arithmetics(ctx, c, g->module, arithmetics) ||
        !graph_infer(ctx, g, NULL, arithmetics, &found.outline) ||
        !(found.own_refusals = graph_try_arithmetics(ctx, g, arithmetics)))
        return false;
    json_t *unsupported = json_array(), *seen = json_object();
    for (size_t i = 0; i < g->module->graph_count; i++)
        if (g->module->graphs[i])
            list_unsupported(reply, &found.outline, g->module->graphs[i], unsupported, seen);
    byte_chain text = {ctx};
    module_text(&text, m, &found.outline);
    unsupported_text(&text, unsupported);
    json_t *fallbacks = fallbacks_of(&found, &text), *runs = verdict_of(&found, &text);

    start_model_reply(reply, m, NULL);
    json_object_update(reply->root,
                       json_pack("{so ss* ss so so so sO}", "name", json_printable(ctx, m->name),
                                 "version", m->version, "format", g->format, "arithmetic",
                                 arithmetic_json(&c->arithmetic), "runs", runs, "fallbacks",
                                 fallbacks, "unsupported", unsupported));
    json_object_update(reply->root, signatures_json(g->module));
    json_object_update(reply->root, graph_json(reply, &found.outline, g));
    json_object_set_new(reply->root, "subgraphs", subgraphs_json(reply, &found.outline, g->module));
    reply_text(reply, &text);
    return true;
}

bool describe_model(api_reply *reply, const model *m)
{
    return describe_model_for_case(reply, m, &(api_case){0});
}
