/* The file is unpacked, changed and packed again. protobuf-c keeps the fields that it does not
 * know, and writes them back. */
#include <string.h>

#include "ops/core/packed_bits.h"
#include "ops/graph/onnx_functions.h"
#include "ops/graph/onnx_tensor.h"
#include "ops/graph/readers.h"
#include "ops/graph/write/onnx_messages.h"
#include "ops/graph/write/part_formats.h"

enum { STORED_EXTERNALLY = 1 };

/* Before it, every initializer had to be an input too. */
enum { IR_WITH_PLAIN_CONSTANTS = 4 };

typedef struct {
    op_ctx *ctx;
    const model_part *part;
    Onnx__Model *file;
    /* These go by tensor. */
    char **names; /* as the file spells them */
    Onnx__Value **declared;
    bool *is_used, *is_output;
} file_editor;

/* NOWHERE for a name that is no tensor's. */
static size_t index_of(const file_editor *e, const char *name)
{
    const char *printable = name ? copy_name(e->ctx, name, strlen(name)) : NULL;
    return printable ? graph_find(e->part->graph, printable) : NOWHERE;
}

static void note_values(file_editor *e, Onnx__Value **values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t index = index_of(e, values[i]->name);
        if (index != NOWHERE && !e->declared[index])
            e->declared[index] = values[i];
    }
}

static bool survey(file_editor *e)
{
    const model_part *part = e->part;
    const graph *g = part->graph;
    const Onnx__Graph *m = e->file->graph;
    e->names = ctx_zeroed(e->ctx, g->tensor_count, sizeof(char *));
    e->declared = ctx_zeroed(e->ctx, g->tensor_count, sizeof(Onnx__Value *));
    e->is_used = tensor_mask(e->ctx, g, part->outputs, part->output_count);
    e->is_output = tensor_mask(e->ctx, g, part->outputs, part->output_count);
    if (!e->names || !e->declared || !e->is_used || !e->is_output)
        return false;
    note_values(e, m->inputs, m->n_inputs);
    note_values(e, m->outputs, m->n_outputs);
    note_values(e, m->others, m->n_others);
    for (size_t index = 0; index < g->node_count; index++)
        for (size_t i = 0; part->nodes[index] && i < g->nodes[index].input_count; i++)
            if (g->nodes[index].inputs[i] != NOWHERE)
                e->is_used[g->nodes[index].inputs[i]] = true;
    return true;
}

/* The graph has sorted the nodes, so the file's are known by what they write. */
static bool node_stays(file_editor *e, const Onnx__Node *node)
{
    bool stays = part_has_all_nodes(e->part);
    for (size_t i = 0; i < node->n_outputs; i++) {
        const size_t index = index_of(e, node->outputs[i]);
        if (index == NOWHERE)
            continue;
        const size_t producer = e->part->graph->tensors[index].producer;
        e->names[index] = node->outputs[i];
        stays |= producer != NOWHERE && e->part->nodes[producer];
    }
    return stays;
}

/* In a part, a Constant becomes an initializer, so that one node stays one. NULL for other nodes.
 */
static Onnx__Tensor *as_initializer(const file_editor *e, const Onnx__Node *node)
{
    const bool is_constant = node->op && strcmp(node->op, "Constant") == 0 &&
                             node->n_outputs == 1 && node->n_attributes == 1 &&
                             node->attributes[0]->tensor;
    if (!is_constant || part_has_all_nodes(e->part) ||
        e->file->ir_version < IR_WITH_PLAIN_CONSTANTS)
        return NULL;
    const size_t index = index_of(e, node->outputs[0]);
    if (index == NOWHERE || e->is_output[index])
        return NULL;
    node->attributes[0]->tensor->name = node->outputs[0];
    return node->attributes[0]->tensor;
}

static bool constant_stays(const file_editor *e, const char *name)
{
    const size_t index = index_of(e, name);
    return index != NOWHERE && e->part->graph->tensors[index].tensor.is_weight &&
           (e->is_used[index] || part_has_all_nodes(e->part));
}

static bool filter_nodes_and_constants(file_editor *e)
{
    Onnx__Graph *m = e->file->graph;
    Onnx__Tensor **constants =
        ctx_alloc(e->ctx, m->n_initializers + m->n_nodes, sizeof(Onnx__Tensor *));
    if (!constants)
        return false;
    size_t constant_count = 0, node_count = 0;
    for (size_t i = 0; i < m->n_initializers; i++)
        if (constant_stays(e, m->initializers[i]->name))
            constants[constant_count++] = m->initializers[i];
    for (size_t i = 0; i < m->n_nodes; i++) {
        if (!node_stays(e, m->nodes[i]))
            continue;
        Onnx__Tensor *constant = as_initializer(e, m->nodes[i]);
        if (constant)
            constants[constant_count++] = constant;
        else
            m->nodes[node_count++] = m->nodes[i];
    }
    m->initializers = constants;
    m->n_initializers = constant_count;
    m->n_nodes = node_count;
    return true;
}

static bool states_rank(const Onnx__Value *value)
{
    return value->type && (!value->type->tensor || value->type->tensor->shape);
}

/* ONNX's checker wants the rank of each input and output. `run` is the tensor as a run gave it. */
static Onnx__Value *value_for(const file_editor *e, size_t index, const tensor *run)
{
    Onnx__Value *declared = e->declared[index];
    if (declared && states_rank(declared))
        return declared;
    tensor *t = ctx_copy(e->ctx, &e->part->graph->tensors[index].tensor, sizeof *t);
    if (!t)
        return NULL;
    if (t->shape.rank == RANK_UNKNOWN || !tensor_is_present(t)) {
        *t = *run;
        for (int axis = 0; axis < t->shape.rank; axis++)
            t->shape.dims[axis] = SIZE_UNKNOWN;
    }
    t->name = e->names[index] ? e->names[index] : t->name;
    return declared && t->shape.rank == RANK_UNKNOWN ? declared : onnx_value_of(e->ctx, t);
}

static bool replace_values(file_editor *e, const written_model *model)
{
    const model_part *part = e->part;
    Onnx__Graph *m = e->file->graph;
    Onnx__Value **inputs =
        ctx_alloc(e->ctx, part->input_count + m->n_inputs, sizeof(Onnx__Value *));
    m->outputs = ctx_alloc(e->ctx, m->n_outputs = part->output_count, sizeof(Onnx__Value *));
    if (!inputs || !m->outputs)
        return false;
    size_t input_count = 0, other_count = 0;
    for (; input_count < part->input_count; input_count++)
        inputs[input_count] = value_for(e, part->inputs[input_count], &model->inputs[input_count]);
    for (size_t i = 0; i < m->n_inputs; i++)
        if (constant_stays(e, m->inputs[i]->name))
            inputs[input_count++] = m->inputs[i];
    m->inputs = inputs;
    m->n_inputs = input_count;
    for (size_t i = 0; i < part->output_count; i++)
        m->outputs[i] = value_for(e, part->outputs[i], &model->outputs[i]);
    for (size_t i = 0; i < m->n_others; i++) {
        const size_t index = index_of(e, m->others[i]->name);
        const size_t producer = index == NOWHERE ? NOWHERE : part->graph->tensors[index].producer;
        if (producer != NOWHERE ? part->nodes[producer] && !e->is_output[index]
                                : part_has_all_nodes(part))
            m->others[other_count++] = m->others[i];
    }
    m->n_others = other_count;
    return true;
}

/* The new file may go where the weights' file is not. */
static void embed_weights(const file_editor *e)
{
    const Onnx__Graph *m = e->file->graph;
    for (size_t i = 0; i < m->n_initializers; i++) {
        Onnx__Tensor *message = m->initializers[i];
        const size_t index =
            message->location == STORED_EXTERNALLY ? index_of(e, message->name) : NOWHERE;
        const tensor *t = index == NOWHERE ? NULL : &e->part->graph->tensors[index].tensor;
        if (!t || !t->data)
            continue;
        message->has_location = false;
        message->n_external = 0;
        message->has_raw = true;
        message->raw = (ProtobufCBinaryData){packed_size(t), (uint8_t *)tensor_pack(e->ctx, t)};
    }
}

bool write_onnx_part(op_ctx *ctx, byte_span file, const model_part *part, written_model *model)
{
    file_editor e = {ctx, part, onnx_unpack(ctx, &onnx__model__descriptor, file.bytes, file.size)};
    if (!e.file || !e.file->graph)
        return ctx_check_memory(ctx) && fail_model(ctx, "the file has changed since it was read");
    if (!part_is_unchanged(part) && !(onnx_inline_functions(ctx, e.file) && survey(&e) &&
                                      filter_nodes_and_constants(&e) && replace_values(&e, model)))
        return false;
    embed_weights(&e);
    model->bytes = onnx_pack(ctx, &e.file->base, &model->size);
    return model->bytes != NULL;
}
