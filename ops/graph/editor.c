/* How a rule changes the graph that it rewrites. */
#include "ops/graph/editor.h"

#include <string.h>

#include "ops/graph/step.h"

static void *with_room(op_ctx *ctx, const void *items, size_t count, size_t room, size_t size)
{
    void *larger = ctx_zeroed(ctx, room, size);
    return larger && count > 0 ? memcpy(larger, items, count * size) : larger;
}

bool editor_reserve(graph_editor *e, size_t count)
{
    if (e->tensor_count + count <= e->tensor_room)
        return true;
    size_t used = e->tensor_count, room = 2 * used + count;
    graph_tensor *declared = with_room(e->ctx, e->declared, used, room, sizeof *declared);
    tensor *known = with_room(e->ctx, e->known, used, room, sizeof *known);
    tensor_links *links = with_room(e->ctx, e->links, used, room, sizeof *links);
    if (!declared || !known || !links)
        return false;
    e->declared = declared;
    e->known = known;
    e->links = links;
    e->tensor_room = room;
    return true;
}

static size_t add_tensor(graph_editor *e, dtype type, shape s)
{
    if (!editor_reserve(e, 1))
        return NOWHERE;
    size_t t = e->tensor_count++;
    e->known[t] = (tensor){"a tensor that the runtime adds", .dtype = type, .shape = s};
    e->declared[t] = (graph_tensor){e->known[t], NOWHERE, NOWHERE};
    return t;
}

size_t editor_add_constant(graph_editor *e, dtype type, shape s, const void *values)
{
    void *data = values ? ctx_copy(e->lasting, values, shape_count(&s) * dtype_size(type)) : NULL;
    size_t t = data ? add_tensor(e, type, s) : NOWHERE;
    if (t == NOWHERE)
        return NOWHERE;
    e->known[t].data = data;
    e->known[t].is_weight = e->links[t].is_constant = true;
    e->declared[t].tensor = e->known[t];
    return t;
}

static void count_read(graph_editor *e, edited_node *reader, size_t position)
{
    size_t t = reader->node.inputs[position];
    tensor_read *read = t == NOWHERE ? NULL : ctx_alloc(e->ctx, 1, sizeof *read);
    if (!read)
        return;
    *read = (tensor_read){reader, position, e->links[t].reads};
    e->links[t].reads = read;
    e->links[t].read_count++;
}

static void count_reads(graph_editor *e, edited_node *reader)
{
    for (size_t i = 0; i < reader->node.input_count; i++)
        count_read(e, reader, i);
}

static void note_constant_outputs(graph_editor *e, const edited_node *writer)
{
    const graph_node *node = &writer->node;
    bool is_constant = !writer->stays_unfolded && !writer->is_refused && !node_uses_session(node) &&
                       !node_is_random(node);
    for (size_t i = 0; i < node->input_count; i++)
        is_constant &= node->inputs[i] == NOWHERE || e->links[node->inputs[i]].is_constant;
    for (size_t i = 0; i < node->output_count; i++)
        if (node->outputs[i] != NOWHERE)
            e->links[node->outputs[i]].is_constant = is_constant;
}

static bool leads_to_output(const graph_editor *e, const graph_node *node)
{
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE && (e->links[*t].is_exposed || e->links[*t].read_count > 0))
            return true;
    return node->has_effects;
}

bool editor_recount(graph_editor *e)
{
    for (size_t t = 0; t < e->tensor_count; t++) {
        e->links[t].reads = NULL;
        e->links[t].read_count = 0;
    }
    for (edited_node *node = e->ends.previous; node != &e->ends; node = node->previous) {
        node->is_live = leads_to_output(e, &node->node);
        if (node->is_live)
            count_reads(e, node);
    }
    for (const edited_node *node = e->ends.next; node != &e->ends; node = node->next)
        note_constant_outputs(e, node);
    return ctx_check_memory(e->ctx);
}

edited_node *editor_link(graph_editor *e, edited_node *place, const edited_node *node)
{
    const graph_node *given = &node->node;
    edited_node *added = ctx_copy(e->ctx, node, sizeof *node);
    size_t *inputs = with_room(e->lasting, given->inputs, given->input_count, given->input_count,
                               sizeof(size_t));
    /* Even a node without outputs has an entry there. */
    size_t entries = given->output_count > 0 ? given->output_count : 1;
    size_t *outputs = ctx_copy(e->lasting, given->outputs, entries * sizeof(size_t));
    if (!added || !inputs || !outputs)
        return NULL;
    added->node.inputs = inputs;
    added->node.outputs = outputs;
    added->previous = place;
    added->next = place->next;
    place->next->previous = added;
    place->next = added;
    e->node_count++;
    for (size_t i = 0; i < given->output_count; i++)
        if (outputs[i] != NOWHERE)
            e->links[outputs[i]].writer = added;
    return added;
}

/* Fills `made` and `result` for a node that writes `*output`, unless opserve cannot run it. */
static bool draft_node(graph_editor *e, edited_node *anchor, const node_recipe *recipe,
                       size_t *output, edited_node *made, tensor *result)
{
    const op_entry *op = registry_lookup(recipe->op);
    const attr_list *attrs = &recipe->attrs;
    *made = (edited_node){.origin = anchor->origin, anchor->arithmetic, .is_live = true};
    graph_node *node = &made->node;
    *node = (graph_node){.op_name = recipe->op,
                         .op = op,
                         .opset = recipe->opset || !op ? recipe->opset : op_default_opset(op),
                         .attrs = with_room(e->lasting, attrs->items, attrs->count, attrs->count,
                                            sizeof(attr_value)),
                         .attr_count = attrs->count,
                         .inputs = (size_t *)recipe->inputs.items,
                         .input_count = recipe->inputs.count,
                         .outputs = output,
                         .output_count = 1};
    while (node->input_count > 0 && node->inputs[node->input_count - 1] == NOWHERE)
        node->input_count--;
    const graph alone = {.tensors = e->declared, .nodes = node};
    graph_step step = {.arithmetic = anchor->arithmetic};
    op_call call;
    bool can_run = op && node->attrs && *output != NOWHERE &&
                   graph_call(e->ctx, &alone, 0, e->known, &step.arithmetic, &call) &&
                   step_infer(e->ctx, node, &call, &step);
    if (can_run)
        *result = step.node.out[0];
    anchor->fell_back |= !can_run;
    return can_run;
}

static bool insert_after(graph_editor *e, edited_node *place, const edited_node *made)
{
    edited_node *added = editor_link(e, place, made);
    if (!added)
        return false;
    count_reads(e, added);
    note_constant_outputs(e, added);
    e->has_changed = true;
    return true;
}

size_t editor_add_node(graph_editor *e, edited_node *anchor, node_recipe recipe)
{
    size_t t = add_tensor(e, DT_NONE, (shape){.rank = RANK_UNKNOWN});
    edited_node made;
    tensor result;
    if (!draft_node(e, anchor, &recipe, &t, &made, &result) ||
        !insert_after(e, anchor->previous, &made))
        return NOWHERE;
    e->known[t].dtype = result.dtype;
    e->known[t].shape = result.shape;
    return t;
}

size_t editor_divert(graph_editor *e, size_t t, dtype type)
{
    size_t diverted = add_tensor(e, type, e->known[t].shape);
    edited_node *writer = e->links[t].writer;
    for (size_t i = 0; diverted != NOWHERE && i < writer->node.output_count; i++) {
        if (writer->node.outputs[i] == t) {
            writer->node.outputs[i] = diverted;
            e->links[diverted].writer = writer;
        }
    }
    return diverted;
}

bool editor_replace(graph_editor *e, edited_node *anchor, size_t t, node_recipe recipe)
{
    edited_node made, *former = e->links[t].writer;
    tensor result;
    if (!draft_node(e, anchor, &recipe, &t, &made, &result) ||
        editor_divert(e, t, e->known[t].dtype) == NOWHERE || !insert_after(e, former, &made))
        return false;
    former->is_live = leads_to_output(e, &former->node);
    return true;
}

void editor_set_input(graph_editor *e, edited_node *node, size_t position, size_t t)
{
    graph_node *own = &node->node;
    if (t == NOWHERE)
        return;
    if (position >= own->input_count) {
        size_t *longer =
            with_room(e->lasting, own->inputs, own->input_count, position + 1, sizeof *longer);
        if (!longer)
            return;
        own->inputs = longer;
        while (own->input_count <= position)
            longer[own->input_count++] = NOWHERE;
    }
    own->inputs[position] = t;
    count_read(e, node, position);
    e->has_changed = true;
}

bool editor_apply(graph_editor *e, rewrite_rule *rule)
{
    bool had_changed = e->has_changed;
    e->has_changed = false;
    for (edited_node *node = e->ends.next; node != &e->ends; node = node->next) {
        if (node->is_live && !node->is_refused &&
            arithmetic_base(&node->arithmetic) == e->arithmetic)
            rule(e, node);
        if (!ctx_check_memory(e->ctx))
            return false;
    }
    bool is_sound = ctx_check_time(e->ctx) && (!e->has_changed || editor_recount(e));
    e->has_changed |= had_changed;
    return is_sound;
}
