#include "api/reports/model.h"

#include <string.h>

#include "api/case/write.h"
#include "api/codecs/notes.h"

json_t *node_json(const graph *g, size_t index)
{
    const node_moment moment = moment_of(g, index);
    json_t *object =
        json_pack("{sI ss}", "node", (json_int_t)moment.node, "op", g->nodes[index].op_name);
    if (moment.step != NOWHERE)
        json_object_set_new(object, "step", json_integer((json_int_t)moment.step));
    if (moment.turn != NOWHERE)
        json_object_set_new(object, "turn", json_integer((json_int_t)moment.turn));
    return object;
}

json_t *site_json(const graph *g, size_t tensor_index)
{
    json_t *site = node_json(g, g->tensors[tensor_index].producer);
    json_object_set_new(site, "tensor", json_string(graph_tensor_name(g, tensor_index)));
    return site;
}

bool is_first_mention(json_t *seen, const graph *g, size_t index)
{
    phrase number = {0};
    phrase_add(&number, "%zu", moment_of(g, index).node);
    if (json_object_get(seen, number.text))
        return false;
    json_object_set_new(seen, number.text, json_true());
    return true;
}

json_t *fallbacks_json(const model_call *call)
{
    const graph *g = call->graph;
    json_t *list = json_array(), *seen = json_object();
    for (size_t i = 0; i < g->node_count; i++)
        if (call->result.fell_back[i] && is_first_mention(seen, g, i))
            json_array_append_new(list,
                                  json_pack("{sI ss}", "node", (json_int_t)moment_of(g, i).node,
                                            "op", g->nodes[i].op_name));
    return list;
}

phrase fallbacks_phrase(const model_call *call)
{
    enum { MOST_NAMED = 4 };
    const graph *g = call->graph;
    phrase nodes = {0}, whole = {0};
    json_t *seen = json_object();
    const char *asked = NULL;
    size_t count = 0;
    for (size_t i = 0; i < g->node_count; i++) {
        if (!call->result.fell_back[i] || !is_first_mention(seen, g, i))
            continue;
        const char *own = arithmetic_name(&call->arithmetics[i]);
        bool is_inside = g->nodes[i].subgraph_count > 0;
        asked = !is_inside && (!asked || strcmp(asked, own) == 0) ? own : "you asked";
        if (count++ < MOST_NAMED)
            phrase_add(&nodes, "%s%s%zu (%.40s)", count > 1 ? ", " : "",
                       is_inside ? "part of " : "", moment_of(g, i).node, g->nodes[i].op_name);
    }
    if (count > 0)
        phrase_add(&whole, "%zu node%s ran as reference, not as %s: %s%s.", count, plural(count),
                   asked, nodes.text, count > MOST_NAMED ? " and others" : "");
    return whole;
}

static void reply_fallbacks(api_reply *reply, const model_call *call)
{
    json_object_set_new(reply->root, "fallbacks", fallbacks_json(call));
    phrase note = fallbacks_phrase(call);
    if (*note.text)
        reply_note(reply, note.text);
}

/* A request's own file has no name that could label metrics. */
void start_model_reply(api_reply *reply, const model *m, json_t *id)
{
    reply->subject = m->plans ? m->name : NULL;
    reply->root = json_pack("{sO* so}", "id", id, "model", json_printable(reply->ctx, m->name));
}

void reply_about_model(api_reply *reply, const api_case *c, const model_call *call)
{
    start_model_reply(reply, call->model, json_object_get(c->root, "id"));
    json_object_set_new(reply->root, "arithmetic", arithmetic_json(&c->arithmetic));
    if (call->result.fell_back)
        reply_fallbacks(reply, call);
}
