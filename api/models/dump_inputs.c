#include "api/models/dump_inputs.h"

#include <string.h>

#include "api/codecs/json_fields.h"
#include "ops/verify/model_dump.h"

dump_form form_for(const graph *g)
{
    return (dump_form){.prefers_channels_last = strcmp(g->format, "onnx") != 0};
}

static bool conform_input(op_ctx *ctx, const graph *g, const tensor *declared, case_tensor *t,
                          reading *how)
{
    const dump_form form = form_for(g);
    sent_tensor input = {t->tensor, .has_shape = true, .model = *declared};
    shape *wanted = &input.model.shape;
    if (t->tensor.shape.rank == 1 && wanted->rank > 1 && t->tensor.dtype == declared->dtype) {
        t->has_shape = false; /* as a raw file, which then fills the model's shape */
        return true;
    }
    if (wanted->rank > 0 && wanted->dims[0] == SIZE_UNKNOWN)
        wanted->dims[0] = t->tensor.shape.rank >= wanted->rank ? t->tensor.shape.dims[0] : 1;
    if (!shape_is_known(wanted))
        *wanted = t->tensor.shape;
    return form_read(ctx, &form, &input, &t->tensor, how);
}

static bool conform(op_ctx *ctx, const graph *g, case_tensor *t, bool has_steps, dump_names *names,
                    reading *readings)
{
    size_t index = t->tensor.name && t->tensor.data ? graph_find(g, t->tensor.name) : NOWHERE;
    if (index == NOWHERE || g->tensors[index].producer != NOWHERE ||
        !dtype_in(t->tensor.dtype, ON_ALL) || t->tensor.is_untyped)
        return true;
    const graph_tensor *declared = &g->tensors[index];
    if (!declared->tensor.is_weight)
        return has_steps || conform_input(ctx, g, &declared->tensor, t, &readings[index]);
    if (!declared->is_overridable && !tensors_pair_up(&t->tensor, &declared->tensor)) {
        t->is_null = true;
        json_array_append_new(names->ignored, json_string(declared->tensor.name));
    }
    return true;
}

/* By tensor of the catalog: a node reads it, or a graph gives it. NULL on failure. */
static bool *find_used(op_ctx *ctx, const graph *catalog)
{
    const graph_module *module = catalog->module;
    bool *is_used = tensor_mask(ctx, catalog, NULL, 0);
    for (size_t i = 0; is_used && i < module->graph_count; i++)
        for (size_t k = 0; module->graphs[i] && k < module->graphs[i]->output_count; k++)
            is_used[module->graphs[i]->first_tensor + module->graphs[i]->outputs[k]] = true;
    for (size_t i = 0; is_used && i < catalog->node_count; i++)
        for (size_t k = 0; k < catalog->nodes[i].input_count; k++)
            if (catalog->nodes[i].inputs[k] != NOWHERE)
                is_used[catalog->nodes[i].inputs[k]] = true;
    return is_used;
}

/* TensorFlow Lite does not fill those outputs of a loop that nothing uses. */
static void ignore_if_unfilled(const graph *g, const bool *is_used, case_tensor *t,
                               dump_names *names)
{
    const size_t index = t->tensor.name && !t->is_null ? graph_find(g, t->tensor.name) : NOWHERE;
    const size_t writer = index == NOWHERE || is_used[index] ? NOWHERE : g->tensors[index].producer;
    if (writer == NOWHERE || g->nodes[writer].subgraph_count == 0 || strcmp(g->format, "onnx") == 0)
        return;
    t->is_null = true;
    json_array_append_new(names->ignored, json_string(t->tensor.name));
}

bool conform_inputs(op_ctx *ctx, api_case *c, const graph *g, dump_names *names, reading *readings)
{
    const bool *is_used = find_used(ctx, g);
    for (size_t i = 0; is_used && i < c->input_count + c->output_count; i++) {
        case_tensor *t = i < c->input_count ? &c->inputs[i] : &c->outputs[i - c->input_count];
        if (!conform(ctx, g, t, json_field(c->root, "steps") != NULL, names, readings))
            return false;
        ignore_if_unfilled(g, is_used, t, names);
    }
    return is_used != NULL;
}
