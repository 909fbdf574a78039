#include "api/reports/model.h"

#include "api/case/write.h"

json_t *site_json(const graph *g, size_t tensor_index)
{
    size_t node = g->tensors[tensor_index].producer;
    return json_pack("{sI ss ss}", "node", (json_int_t)node, "op", g->nodes[node].op_name, "tensor",
                     graph_tensor_name(g, tensor_index));
}

json_t *fallbacks_json(const model_call *call)
{
    json_t *list = json_array();
    for (size_t i = 0; i < call->graph->node_count; i++)
        if (call->result.fell_back[i])
            json_array_append_new(list, json_pack("{sI ss}", "node", (json_int_t)i, "op",
                                                  call->graph->nodes[i].op_name));
    return list;
}

/* A request's own file has no name that could label metrics. */
static void start_reply(api_reply *reply, const model *m, json_t *id)
{
    reply->subject = m->plans ? m->name : NULL;
    reply->root = json_pack("{sO* so}", "id", id, "model", json_printable(reply->ctx, m->name));
}

void reply_about_model(api_reply *reply, const api_case *c, const model_call *call)
{
    start_reply(reply, call->model, json_object_get(c->root, "id"));
    json_object_set_new(reply->root, "arithmetic", arithmetic_json(&c->arithmetic));
    if (call->plan)
        json_object_set_new(reply->root, "fallbacks", fallbacks_json(call));
}

static json_t *tensor_json(api_reply *reply, const graph *g, size_t index)
{
    const graph_tensor *t = &g->tensors[index];
    tensor described = t->tensor;
    described.data = NULL;
    json_t *object = reply_tensor(reply, &described);
    if (!tensor_is_present(&described))
        json_object_set_new(object, "datatype", json_null());
    json_object_set_new(object, "index", json_integer((json_int_t)index));
    json_object_set_new(object, "constant", json_boolean(t->tensor.is_weight));
    if (t->producer != NOWHERE)
        json_object_set_new(object, "node", json_integer((json_int_t)t->producer));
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

static json_t *node_json(api_reply *reply, const graph *g, size_t index)
{
    const graph_node *node = &g->nodes[index];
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
    return json_pack("{sI ss ss* so so so ss*}", "node", (json_int_t)index, "op", node->op_name,
                     "name", node->name, "attributes", attrs, "inputs",
                     names_json(g, node->inputs, node->input_count), "outputs",
                     names_json(g, node->outputs, node->output_count), "problem", node->problem);
}

/* One entry for each operator and reason, with its nodes. */
static json_t *unsupported_json(api_reply *reply, const graph *g)
{
    json_t *list = json_array(), *seen = json_object();
    for (size_t i = 0; i < g->node_count; i++) {
        const graph_node *node = &g->nodes[i];
        const char *key =
            node->problem ? ctx_printf(reply->ctx, "%s %s", node->op_name, node->problem) : NULL;
        if (key && !json_object_get(seen, key)) {
            json_t *item =
                json_pack("{ss ss s[]}", "op", node->op_name, "reason", node->problem, "nodes");
            json_array_append(list, item);
            json_object_set(seen, key, json_object_get(item, "nodes"));
        }
        if (key)
            json_array_append_new(json_object_get(seen, key), json_integer((json_int_t)i));
    }
    return list;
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
    text_line(text, "%10s #%-4zu %s  %s", role, index, facts.text, t->name);
}

static void model_text(api_reply *reply, const model *m, const json_t *unsupported)
{
    const graph *g = &m->graph;
    byte_chain text = {reply->ctx};
    text_line(&text, "%s: %s, %zu node%s, %zu tensors", m->name, g->format, g->node_count,
              plural(g->node_count), g->tensor_count);
    for (size_t i = 0; i < g->input_count; i++)
        tensor_line(&text, g, "input", g->inputs[i]);
    for (size_t i = 0; i < g->output_count; i++)
        tensor_line(&text, g, "output", g->outputs[i]);
    for (size_t index = 0; index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        text_line(&text, "%s%s", node_phrase(g, index).text, node->problem ? " cannot run" : "");
        for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
            if (*t != NOWHERE)
                tensor_line(&text, g, g->tensors[*t].tensor.is_weight ? "constant" : "reads", *t);
        for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
            if (*t != NOWHERE)
                tensor_line(&text, g, "writes", *t);
    }
    text_line(&text, json_array_size(unsupported) > 0 ? "Unsupported:" : "Every node can run.");
    for (size_t i = 0; i < json_array_size(unsupported) && ctx_check_memory(reply->ctx); i++) {
        const json_t *item = json_array_get(unsupported, i);
        size_t count = json_array_size(json_object_get(item, "nodes"));
        text_line(&text, "  %s, %zu node%s: %s", json_string_value(json_object_get(item, "op")),
                  count, plural(count), json_string_value(json_object_get(item, "reason")));
    }
    reply_text(reply, &text);
}

void describe_model(api_reply *reply, const model *m)
{
    const graph *g = &m->graph;
    json_t *nodes = json_array(), *unsupported = unsupported_json(reply, g);
    for (size_t i = 0; i < g->node_count; i++)
        json_array_append_new(nodes, node_json(reply, g, i));
    start_reply(reply, m, NULL);
    json_object_update(
        reply->root,
        json_pack("{so ss* ss so so sO so so}", "name", json_printable(reply->ctx, m->name),
                  "version", m->version, "format", g->format, "inputs",
                  tensors_json(reply, g, g->inputs, g->input_count), "outputs",
                  tensors_json(reply, g, g->outputs, g->output_count), "unsupported", unsupported,
                  "nodes", nodes, "tensors", tensors_json(reply, g, NULL, g->tensor_count)));
    model_text(reply, m, unsupported);
}
