#include "api/reports/model_diff.h"

#include "ops/verify/match.h"

/* The text shows so many nodes for each group. The JSON has them all. */
enum { NODES_SHOWN = 3 };

/* A node's first output, if both runs have it and it is of the step in which they first part; else
 * NOWHERE. */
static size_t measured_output(const graph *g, const divergence *d, size_t node)
{
    size_t t = g->nodes[node].outputs[0];
    bool is_in_step = moment_of(g, node).step == moment_of(g, g->tensors[d->first].producer).step;
    return t != NOWHERE && d->gaps[t].is_measured && is_in_step ? t : NOWHERE;
}

static json_t *gap_json(const model_call *base, const divergence *d, size_t t)
{
    json_t *object = site_json(base->graph, t);
    json_object_update(object, json_pack("{sI sI so}", "elements",
                                         (json_int_t)tensor_count(&base->result.values[t]),
                                         "mismatches", (json_int_t)d->gaps[t].mismatches,
                                         "max_abs_error", json_double(d->gaps[t].worst)));
    return object;
}

static json_t *first_difference_json(const model_call *base, const divergence *d)
{
    if (d->first == NOWHERE)
        return json_null();
    const tensor *ours = &base->result.values[d->first];
    size_t index = d->gaps[d->first].first;
    shape at = coordinates_of(ours, index);
    json_t *object = site_json(base->graph, d->first);
    json_object_update(object, json_pack("{sI so so so}", "index", (json_int_t)index, "coordinates",
                                         json_shape(&at), "baseline",
                                         json_element(ours->dtype, ours->data, index), "value",
                                         json_element(ours->dtype, &d->their_element, 0)));
    return object;
}

static model_call with_fallbacks(const model_call *base, const divergence *d)
{
    model_call described = *base;
    described.result.fell_back = d->fell_back;
    return described;
}

static json_t *divergence_json(const model_call *base, const divergence *d)
{
    const graph *g = base->graph;
    const char *name = d->arithmetic->name;
    if (d->refusal)
        return json_pack("{ss sb sn s[] s[] s[] ss}", "arithmetic", name, "match", false,
                         "first_difference", "fallbacks", "outputs", "nodes", "refusal",
                         d->refusal);
    json_t *outputs = json_array(), *nodes = json_array();
    for (size_t i = 0; i < base->listed_count; i++)
        if (d->gaps[base->listed[i]].is_measured)
            json_array_append_new(outputs, gap_json(base, d, base->listed[i]));
    for (size_t node = 0; d->first != NOWHERE && node < g->node_count; node++)
        if (measured_output(g, d, node) != NOWHERE)
            json_array_append_new(nodes, gap_json(base, d, measured_output(g, d, node)));
    const model_call described = with_fallbacks(base, d);
    return json_pack("{ss sb so so so so}", "arithmetic", name, "match", d->is_match,
                     "first_difference", first_difference_json(base, d), "fallbacks",
                     fallbacks_json(&described), "outputs", outputs, "nodes", nodes);
}

static double percent_differing(const model_call *base, const divergence *d, size_t t)
{
    return 100.0 * (double)d->gaps[t].mismatches / (double)tensor_count(&base->result.values[t]);
}

static void nodes_text(byte_chain *text, const model_call *base, const divergence *d)
{
    const graph *g = base->graph;
    size_t differing = 0;
    for (size_t node = 0; node < g->node_count; node++) {
        size_t t = measured_output(g, d, node);
        if (t != NOWHERE && d->gaps[t].mismatches > 0 && differing++ < NODES_SHOWN)
            text_line(text, "%7zu  %-28s %6.2f%% differ, by up to %g", moment_of(g, node).node,
                      g->nodes[node].op_name, percent_differing(base, d, t), d->gaps[t].worst);
    }
    if (differing > NODES_SHOWN)
        text_line(text, "         and %zu more node%s", differing - NODES_SHOWN,
                  plural(differing - NODES_SHOWN));
}

static void outputs_text(byte_chain *text, const model_call *base, const divergence *d)
{
    size_t differing = 0;
    for (const size_t *t = base->listed; t < base->listed + base->listed_count; t++)
        if (d->gaps[*t].mismatches > 0 && differing++ < NODES_SHOWN)
            text_line(text, "  %s changes in %zu of %zu elements, by up to %g.",
                      quoted(graph_tensor_name(base->graph, *t)).text, d->gaps[*t].mismatches,
                      tensor_count(&base->result.values[*t]), d->gaps[*t].worst);
    if (differing > NODES_SHOWN)
        text_line(text, "  So do %zu more.", differing - NODES_SHOWN);
    if (differing == 0)
        text_line(text, "  No output changes.");
}

static void divergence_text(byte_chain *text, const model_call *base, const divergence *d)
{
    if (d->refusal) {
        text_line(text, "  The model does not run: %s", d->refusal);
        return;
    }
    if (d->first == NOWHERE) {
        text_line(text, d->is_match ? "  Every node gives the same bits."
                                    : "  No node differs, but not all ran as asked.");
    } else {
        const tensor *ours = &base->result.values[d->first];
        const tensor theirs = {.dtype = ours->dtype, .data = (void *)&d->their_element};
        size_t index = d->gaps[d->first].first;
        shape at = coordinates_of(ours, index);
        outputs_text(text, base, d);
        text_line(text, "  It first parts at %s, element %s: %s against %s.",
                  node_phrase(base->graph, base->graph->tensors[d->first].producer).text,
                  shape_phrase(&at).text, element_phrase(&theirs, 0).text,
                  element_phrase(ours, index).text);
        nodes_text(text, base, d);
    }
    size_t fallbacks = 0;
    for (size_t node = 0; node < base->graph->node_count; node++)
        fallbacks += d->fell_back[node];
    if (fallbacks > 0)
        text_line(text, "  %zu node%s ran as reference, for lack of this arithmetic.", fallbacks,
                  plural(fallbacks));
}

/* Names the group's members in the text too. */
static json_t *group_json(byte_chain *text, const divergence *all, size_t count, size_t leader)
{
    json_t *members = json_array();
    for (size_t i = leader; i < count; i++) {
        if (all[i].leader != leader)
            continue;
        chain_text(text, i == leader ? "\n" : ", ");
        chain_text(text, all[i].arithmetic->name);
        json_array_append_new(members, json_string(all[i].arithmetic->name));
    }
    chain_text(text, ":\n");
    return members;
}

void reply_model_diff(api_reply *reply, const model_call *base, const char *baseline,
                      const divergence *all, size_t count)
{
    json_t *others = json_array(), *groups = json_array();
    bool all_agree = true;
    byte_chain text = {reply->ctx};
    text_line(&text, "Against %s:", baseline);
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(others, divergence_json(base, &all[i]));
        all_agree &= all[i].is_match;
        if (all[i].leader != i)
            continue;
        json_array_append_new(groups, group_json(&text, all, count, i));
        divergence_text(&text, base, &all[i]);
    }
    if (count == 0)
        text_line(&text, "No operator of this model has another arithmetic.");
    json_object_update(reply->root, json_pack("{sb so so}", "match", all_agree, "agreeing", groups,
                                              "arithmetics", others));
    reply_text(reply, &text);
}
