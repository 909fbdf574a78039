#include "ops/graph/write/nodes.h"

#include <stdlib.h>
#include <string.h>

#include "ops/dialects/tflite/shared/computed_shape.h"
#include "ops/graph/write/formats.h"

bool is_state_port(const port_def *ports, size_t index)
{
    return (port_at(ports, index)->flags & PORT_STATE) != 0;
}

/* The input that carries the data through the node; SIZE_MAX if all decide its plan. */
static size_t data_position(const op_node *node)
{
    size_t found = SIZE_MAX;
    for (size_t i = node->input_count; i-- > 0;) {
        const port_def *port = port_at(node->def->inputs, i);
        if (strcmp(port->name, "input") == 0)
            return i;
        if (!(port->flags & PORT_VALUE))
            found = i;
    }
    return found;
}

/* Whether it is the data's peer, as the second operand of a sum is. */
static bool is_peer(const op_node *node, size_t index, size_t data)
{
    static const char *const pairs[][2] = {
        {"input1", "input2"}, {"A", "B"},         {"X", "Y"},         {"condition", "x"},
        {"condition", "y"},   {"condition", "X"}, {"condition", "Y"},
    };
    const port_def *port = port_at(node->def->inputs, index);
    const char *data_name = port_at(node->def->inputs, data)->name;
    const bool is_hybrid =
        dtype_is_float(node->in[data].dtype) && dtype_is_integer(node->in[index].dtype);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strcmp(data_name, pairs[i][0]) == 0 && strcmp(port->name, pairs[i][1]) == 0)
            return !is_hybrid && !(port->flags & PORT_VALUE);
    return (port->flags & PORT_VARIADIC) && tensor_count(&node->in[index]) > 1;
}

static bool is_fed(const op_node *node, size_t index)
{
    const size_t data = data_position(node);
    if (tensor_is_container(&node->in[index]) || is_state_port(node->def->inputs, index))
        return true;
    if (has_computed_shape(node) && (port_at(node->def->inputs, index)->flags & PORT_VALUE))
        return true;
    /* Its input is sparse, which only a constant can be. */
    if (strcmp(node->name, "tflite.DENSIFY") == 0)
        return false;
    return data != SIZE_MAX && (index == data || is_peer(node, index, data));
}

static tensor *renamed(op_ctx *ctx, const tensor *tensors, size_t count, const port_def *ports,
                       const char *prefix)
{
    tensor *copies = ctx_alloc(ctx, count, sizeof *copies);
    for (size_t i = 0; copies && i < count; i++) {
        const port_def *port = port_at(ports, i);
        copies[i] = tensors[i];
        copies[i].is_weight = false;
        copies[i].name =
            port->flags & PORT_VARIADIC
                ? ctx_printf(ctx, "%s%s_%zu", prefix, port->name, i - (size_t)(port - ports))
                : ctx_printf(ctx, "%s%s", prefix, port->name);
    }
    return ctx_check_memory(ctx) ? copies : NULL;
}

/* The schemas of onnxruntime's QLinear operators let a zero point be left out, but it then refuses
 * the model or aborts. */
static bool add_zero_points(op_ctx *ctx, op_node *node)
{
    static const char family[] = "com.microsoft.QLinear";
    if (strncmp(node->name, family, strlen(family)) != 0)
        return true;
    for (size_t i = 0; i < node->input_count; i++) {
        tensor *in = &node->in[i];
        if (tensor_is_present(in) || !strstr(port_at(node->def->inputs, i)->name, "zero_point"))
            continue;
        *in = (tensor){in->name, .dtype = node->out->dtype,
                       .data = ctx_zeroed(ctx, 1, sizeof(int64_t))};
    }
    return ctx_check_memory(ctx);
}

/* Some operators call an input and an output the same. But a file has one variable for an old state
 * and the new, so those share a name. */
static bool settle_output_names(op_ctx *ctx, op_node *node)
{
    size_t state = 0;
    for (size_t k = 0; k < node->output_count; k++) {
        tensor *out = &node->out[k];
        if (is_state_port(node->def->outputs, k)) {
            while (state < node->input_count && !is_state_port(node->def->inputs, state))
                state++;
            out->name = state < node->input_count ? node->in[state++].name : out->name;
            continue;
        }
        for (size_t i = 0; out->name && i < node->input_count; i++)
            if (strcmp(node->in[i].name, out->name) == 0)
                out->name = ctx_printf(ctx, "%s_out", out->name);
    }
    return ctx_check_memory(ctx);
}

bool state_node(op_ctx *ctx, const op_entry *op, const op_node *node, const char *prefix,
                stated_node *stated)
{
    *stated = (stated_node){op, *node};
    op_node *own = &stated->node;
    own->in = renamed(ctx, node->in, node->input_count, node->def->inputs, prefix);
    own->out = renamed(ctx, node->out, node->output_count, node->def->outputs, prefix);
    if (!own->in || !own->out || !add_zero_points(ctx, own))
        return false;
    for (size_t i = 0; i < node->input_count; i++)
        own->in[i].is_weight = !is_fed(own, i);
    return settle_output_names(ctx, own);
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const tensor *const *)a)->name, (*(const tensor *const *)b)->name);
}

size_t tensor_set_find(const tensor_set *set, const char *name)
{
    const tensor *key = &(tensor){.name = name};
    const tensor **found = bsearch(&key, set->items, set->count, sizeof(tensor *), by_name);
    return (size_t)(found - set->items);
}

static bool is_listed(const stated_node *n, const port_def *ports, size_t index, const tensor *t)
{
    return tensor_is_present(t) && (!is_state_port(ports, index) || tflite_lists_state(n->op));
}

static bool collect_tensors(op_ctx *ctx, const stated_node *nodes, size_t count, tensor_set *set)
{
    size_t mentions = 0;
    for (size_t i = 0; i < count; i++)
        mentions += nodes[i].node.input_count + nodes[i].node.output_count;
    const tensor **all = ctx_alloc(ctx, mentions, sizeof(tensor *));
    if (!all)
        return false;
    mentions = 0;
    for (const stated_node *n = nodes; n < nodes + count; n++) {
        for (size_t i = 0; i < n->node.input_count; i++)
            if (is_listed(n, n->node.def->inputs, i, &n->node.in[i]))
                all[mentions++] = &n->node.in[i];
        for (size_t i = 0; i < n->node.output_count; i++)
            if (is_listed(n, n->node.def->outputs, i, &n->node.out[i]))
                all[mentions++] = &n->node.out[i];
    }
    qsort(all, mentions, sizeof(tensor *), by_name);
    *set = (tensor_set){all};
    for (size_t i = 0; i < mentions; i++)
        if (set->count == 0 || by_name(&all[i], &all[set->count - 1]) != 0)
            all[set->count++] = all[i];
    return true;
}

/* `is_known` and `is_read` go by place in `set`, and the nodes so far have set them. */
static bool follow_node(op_ctx *ctx, const stated_node *n, const tensor_set *set, bool *is_known,
                        bool *is_read, written_model *model)
{
    const op_node *node = &n->node;
    for (size_t i = 0; i < node->input_count; i++) {
        const tensor *in = &node->in[i];
        if (!is_listed(n, node->def->inputs, i, in))
            continue;
        const size_t index = tensor_set_find(set, in->name);
        if (!is_known[index] && !in->is_weight)
            model->inputs[model->input_count++] = *in;
        is_known[index] = true;
        is_read[index] = !is_state_port(node->def->inputs, i);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        const tensor *out = &node->out[i];
        if (!is_listed(n, node->def->outputs, i, out))
            continue;
        const size_t index = tensor_set_find(set, out->name);
        if (is_known[index] && !is_state_port(node->def->outputs, i))
            return fail_to_state(ctx, "two tensors are called %s", quoted(out->name).text);
        is_known[index] = true;
    }
    return true;
}

static bool list_inputs_and_outputs(op_ctx *ctx, const stated_node *nodes, size_t count,
                                    const tensor_set *set, written_model *model)
{
    bool *is_known = ctx_zeroed(ctx, set->count, sizeof(bool));
    bool *is_read = ctx_zeroed(ctx, set->count, sizeof(bool));
    model->inputs = ctx_alloc(ctx, set->count, sizeof(tensor));
    model->outputs = ctx_alloc(ctx, set->count, sizeof(tensor));
    if (!is_known || !is_read || !model->inputs || !model->outputs)
        return false;
    for (const stated_node *n = nodes; n < nodes + count; n++)
        if (!follow_node(ctx, n, set, is_known, is_read, model))
            return false;
    for (const stated_node *n = nodes; n < nodes + count; n++) {
        for (size_t i = 0; i < n->node.output_count; i++) {
            const tensor *out = &n->node.out[i];
            if (!is_listed(n, n->node.def->outputs, i, out))
                continue;
            const size_t index = tensor_set_find(set, out->name);
            if (!is_read[index])
                model->outputs[model->output_count++] = *out;
            is_read[index] = true;
        }
    }
    return true;
}

/* NULL if opserve writes no model of that dialect. */
static const char *format_for(const op_entry *op)
{
    if (op->home->domain)
        return "onnx";
    const bool is_flat = strcmp(op->dialect, "tflite") == 0 || strcmp(op->dialect, "circle") == 0;
    return is_flat ? op->dialect : NULL;
}

bool write_model(op_ctx *ctx, const stated_node *nodes, size_t count, written_model *model)
{
    *model = (written_model){format_for(nodes->op)};
    for (const stated_node *n = nodes; n < nodes + count; n++) {
        if (!format_for(n->op))
            return fail_to_state(ctx,
                                 "%s has no model format that opserve writes; choose an operator "
                                 "of TFLite, ONE or ONNX",
                                 n->op->name);
        if (strcmp(format_for(n->op), model->format) != 0)
            return fail_to_state(ctx, "%s and %s cannot share a model", nodes->op->name,
                                 n->op->name);
    }
    tensor_set tensors;
    return collect_tensors(ctx, nodes, count, &tensors) &&
           list_inputs_and_outputs(ctx, nodes, count, &tensors, model) &&
           (nodes->op->home->domain ? write_onnx_nodes : write_tflite_nodes)(ctx, nodes, count,
                                                                             &tensors, model);
}
