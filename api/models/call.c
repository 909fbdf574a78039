#include "api/models/call.h"

#include <string.h>

#include "api/case/word.h"
#include "api/codecs/json_fields.h"
#include "api/models/choices.h"
#include "api/models/dump_names.h"
#include "api/models/input.h"
#include "api/models/seed.h"

#define EVERY_TENSOR "*"

static bool refuse_name(op_ctx *ctx, const graph *g, const tensor *t)
{
    phrase inputs = {0};
    for (size_t i = 0; i < g->input_count; i++)
        phrase_add_item(&inputs, i, g->input_count, "and",
                        quoted(graph_tensor_name(g, g->inputs[i])).text);
    return fail_key(ctx, ERR_INPUT_COUNT, t->path, "name",
                    "the model has no tensor %s; its input%s %s, and `inspect` lists every tensor",
                    quoted(t->name).text, g->input_count == 1 ? " is" : "s are", inputs.text);
}

/* A tensor goes by its name, or by "#" and its index; one without a name by its position. */
static bool find_tensor(op_ctx *ctx, const graph *g, const tensor *t, const size_t *by_position,
                        size_t room, size_t position, size_t *index)
{
    if (!t->name) {
        *index = position < room ? by_position[position] : NOWHERE;
        return position < room || fail(ctx, ERR_INPUT_COUNT, t->path,
                                       "the model has %zu %s%s, but the case gives more", room,
                                       by_position == g->inputs ? "input" : "output", plural(room));
    }
    *index = graph_find(g, t->name);
    if (*index == NOWHERE && *t->name == '#')
        *index = word_as_index(t->name + 1);
    return *index < g->tensor_count || refuse_name(ctx, g, t);
}

/* Those of subgraphs too, if the case says in which turn. */
static void list_every_tensor(const api_case *c, model_call *call)
{
    const graph *g = json_field(c->root, "turn") ? graph_catalog(call->graph) : call->graph;
    call->listed_count = 0;
    for (const graph_node *node = g->nodes; node < g->nodes + g->node_count; node++)
        for (size_t i = 0; i < node->output_count; i++)
            if (node->outputs[i] != NOWHERE)
                call->listed[call->listed_count++] = node->outputs[i];
}

static bool sort_tensors(op_ctx *ctx, api_case *c, model_call *call, case_tensor **inputs)
{
    const graph *g = graph_catalog(call->graph);
    for (size_t i = 0, unnamed = 0; i < c->input_count + c->output_count; i++) {
        bool is_input = i < c->input_count;
        case_tensor *t = is_input ? &c->inputs[i] : &c->outputs[i - c->input_count];
        bool is_all = t->tensor.name && strcmp(t->tensor.name, EVERY_TENSOR) == 0;
        call->lists_all |= is_all;
        size_t index;
        if (is_all || t->is_null)
            continue;
        if (!find_tensor(ctx, g, &t->tensor, is_input ? g->inputs : g->outputs,
                         is_input ? g->input_count : g->output_count,
                         is_input ? unnamed : i - c->input_count, &index))
            return false;
        size_t position =
            is_input || case_tensor_has_values(t) ? graph_input_position(g, index) : NOWHERE;
        unnamed += position != NOWHERE;
        case_tensor **place = position != NOWHERE ? &inputs[position] : &call->mentioned[index];
        if (*place)
            return fail_key(ctx, ERR_INPUT_COUNT, t->tensor.path, "name",
                            "%s is given twice; keep one",
                            quoted(graph_tensor_name(g, index)).text);
        *place = t;
        /* An archive of inputs may hold other tensors too; only `outputs` chooses what is sent
         * back. */
        if (!is_input && position == NOWHERE)
            call->listed[call->listed_count++] = index;
    }
    if (call->lists_all)
        list_every_tensor(c, call);
    if (call->listed_count == 0) {
        call->listed = g->outputs;
        call->listed_count = g->output_count;
    }
    return true;
}

static bool has_own_values(const tensor *given, const tensor *own)
{
    return tensor_bytes(given) == tensor_bytes(own) &&
           memcmp(given->data, own->data, tensor_bytes(own)) == 0;
}

/* A dump of all tensors holds the weights too. Others than the model's must not pass unnoticed:
 * they are listed in `overridden` if the model allows that, or else refused. */
static bool check_constants(op_ctx *ctx, const api_case *c, const model_call *call,
                            size_t *overridden, size_t *count)
{
    const graph *catalog = graph_catalog(call->graph);
    for (size_t i = 0; i < catalog->tensor_count; i++) {
        const graph_tensor *own = &catalog->tensors[i];
        case_tensor *t = call->mentioned[i];
        if (!own->tensor.data || !t || !case_tensor_has_values(t))
            continue;
        bool may_override = own->is_overridable && t >= c->inputs && t < c->inputs + c->input_count;
        if (may_override && call->steps > 0) {
            overridden[(*count)++] = i;
            continue;
        }
        if (!case_tensor_load(ctx, t, &own->tensor))
            return error_prefix(ctx, quoted(own->tensor.name).text);
        if (has_own_values(&t->tensor, &own->tensor))
            continue;
        if (!may_override)
            return fail_data(ctx, &t->tensor,
                             "%s is a constant of the model, and your values for it differ; check "
                             "that it is the same model, or leave them out",
                             quoted(own->tensor.name).text);
        overridden[(*count)++] = i;
    }
    return true;
}

/* Makes the constants that the case overrides inputs of the call's graph, after the others. */
static bool take_overrides(op_ctx *ctx, const api_case *c, model_call *call, case_tensor **inputs)
{
    size_t *overridden = ctx_alloc(ctx, c->input_count, sizeof *overridden), count = 0;
    if (!overridden || !check_constants(ctx, c, call, overridden, &count))
        return false;
    if (count == 0)
        return true;
    for (size_t i = 0; i < count; i++) {
        inputs[call->graph->input_count + i] = call->mentioned[overridden[i]];
        call->mentioned[overridden[i]] = NULL;
    }
    graph *changed = ctx_alloc(ctx, 1, sizeof *changed);
    if (!changed || !graph_override(ctx, call->graph, overridden, count, changed))
        return false;
    call->graph = changed;
    return true;
}

static bool refuse_operator_keys(op_ctx *ctx, const api_case *c, const graph *g)
{
    if (c->attr_count > 0 && graph_find(g, c->attrs->name) != NOWHERE)
        return fail_attribute(ctx, c->attrs->name,
                              "%s is a tensor; give it as a .npy, .bin or .txt file",
                              quoted(c->attrs->name).text);
    if (c->attr_count > 0)
        return fail_attribute(ctx, c->attrs->name, "a model takes no attribute or tensor %s",
                              quoted(c->attrs->name).text);
    return c->opset == 0 ||
           fail(ctx, ERR_ATTRIBUTE, "/opset", "a model states its own opset; leave it out");
}

bool bind_model_call(api_ctx *api, api_case *c, model *m, value_need need, model_call *call)
{
    op_ctx *ctx = &api->op;
    const graph *g = &m->graph;
    const size_t nameable = graph_catalog(g)->tensor_count;
    int64_t steps = 0;
    if (!json_read_integer(ctx, c->root, "", "steps", 1, INT32_MAX, &steps))
        return false;
    *call = (model_call){m, g, .steps = (size_t)steps};
    case_tensor **inputs = ctx_zeroed(ctx, g->input_count + c->input_count, sizeof(case_tensor *));
    call->arithmetics = ctx_alloc(ctx, g->module->node_count, sizeof(op_arithmetic));
    call->mentioned = ctx_zeroed(ctx, nameable, sizeof(case_tensor *));
    call->listed = ctx_alloc(ctx, nameable, sizeof(size_t));
    if (!inputs || !call->arithmetics || !call->mentioned || !call->listed ||
        !refuse_operator_keys(ctx, c, g) ||
        !choose_arithmetics(ctx, c, g->module, call->arithmetics) ||
        !sort_tensors(ctx, c, call, inputs) || !take_overrides(ctx, c, call, inputs))
        return false;
    g = call->graph;
    call->inputs = ctx_alloc(ctx, g->input_count, sizeof(tensor));
    for (size_t i = 0; call->inputs && i < g->input_count; i++) {
        bool is_drawn = need == VALUES_REQUIRED && json_field(c->root, "seed") &&
                        !(inputs[i] && case_tensor_has_values(inputs[i]));
        if (!load_model_input(ctx, &g->tensors[g->inputs[i]], inputs[i],
                              is_drawn ? VALUES_OPTIONAL : need, call->steps, &call->inputs[i]) ||
            (is_drawn && !draw_seeded_input(ctx, c, i, call->steps, &call->inputs[i])))
            return false;
    }
    return call->inputs != NULL;
}

bool call_looks_inside(const api_case *c, const model_call *call)
{
    for (size_t t = call->graph->tensor_count; t < graph_catalog(call->graph)->tensor_count; t++)
        if (call->mentioned[t])
            return true;
    return json_field(c->root, "step") || json_field(c->root, "turn");
}

bool check_stays_outside(op_ctx *ctx, const api_case *c, const model_call *call)
{
    return !call_looks_inside(c, call) ||
           fail(ctx, ERR_UNSUPPORTED, "",
                "only run, compare, diff, trace and extract take step, turn, or a tensor inside a "
                "subgraph; leave that out");
}

bool case_to_stepped_call(api_ctx *api, api_case *c, value_need need, model_call *call)
{
    model *m = model_of_case(api, c);
    return m && match_names(&api->op, c, graph_catalog(&m->graph), NULL) &&
           bind_model_call(api, c, m, need, call);
}

bool case_to_model_call(api_ctx *api, api_case *c, value_need need, model_call *call)
{
    return case_to_stepped_call(api, c, need, call) && check_stays_outside(&api->op, c, call) &&
           (call->steps == 0 || fail(&api->op, ERR_UNSUPPORTED, "/steps",
                                     "this works on one step; leave steps out, and give the first "
                                     "step alone"));
}
