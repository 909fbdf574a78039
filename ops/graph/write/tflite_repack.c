/* A part's file, without the tensors, weights, operator codes and subgraphs that it does not use. A
 * runtime would else look for kernels that the part does not need, and a board for room. */
#include <string.h>

#include "ops/graph/tflite/fields.h"
#include "ops/graph/write/part_formats.h"
#include "ops/graph/write/tflite_tree.h"

/* Makes a new list of the tables of an old one, in the order in which they are asked for. */
typedef struct {
    const flat_object *old;
    flat_object *kept;
    size_t *numbers; /* by old index: the new one and 1, or 0 */
} renumbering;

static bool start_renumbering(op_ctx *ctx, const flat_object *old, renumbering *r)
{
    *r = (renumbering){old, flat_tables(ctx, flat_count(old)),
                       ctx_zeroed(ctx, flat_count(old), sizeof(size_t))};
    return r->kept && r->numbers;
}

/* An index that names no table, such as -1, stays as it is. */
static int32_t renumber(renumbering *r, int32_t index)
{
    if (index < 0 || (size_t)index >= flat_count(r->old))
        return index;
    if (r->numbers[index] == 0)
        r->numbers[index] = flat_append(r->kept, flat_child(r->old, (size_t)index)) + 1;
    return (int32_t)(r->numbers[index] - 1);
}

static void renumber_field(renumbering *r, flat_object *table, size_t slot)
{
    flat_set(table, slot, DT_I32, renumber(r, (int32_t)table->fields[slot].bits));
}

static int32_t index_at(const flat_object *list, size_t position)
{
    int32_t index;
    memcpy(&index, (const char *)list->scalars + position * sizeof index, sizeof index);
    return index;
}

static void renumber_list(op_ctx *ctx, renumbering *r, flat_object *list)
{
    int32_t *indexes = list ? ctx_alloc(ctx, list->count, sizeof *indexes) : NULL;
    if (!indexes)
        return;
    for (size_t i = 0; i < list->count; i++)
        indexes[i] = renumber(r, index_at(list, i));
    list->scalars = indexes;
}

static bool drop_tensors(op_ctx *ctx, const graph *g, flat_object *main_graph)
{
    const flat_object *operators = flat_child(main_graph, GRAPH_OPERATORS);
    renumbering r;
    if (!start_renumbering(ctx, flat_child(main_graph, GRAPH_TENSORS), &r))
        return false;
    /* A tensor without a name goes by its index, which is about to change. */
    for (size_t i = 0; i < smaller(flat_count(r.old), g->tensor_count); i++)
        if (flat_count(flat_child(flat_child(r.old, i), TENSOR_NAME)) == 0)
            flat_link(flat_child(r.old, i), TENSOR_NAME, flat_text(ctx, graph_tensor_name(g, i)));
    renumber_list(ctx, &r, flat_child(main_graph, GRAPH_INPUTS));
    for (size_t i = 0; i < flat_count(operators); i++) {
        const flat_object *table = flat_child(operators, i);
        renumber_list(ctx, &r, flat_child(table, OPERATOR_INPUTS));
        renumber_list(ctx, &r, flat_child(table, OPERATOR_INTERMEDIATES));
        renumber_list(ctx, &r, flat_child(table, OPERATOR_OUTPUTS));
    }
    renumber_list(ctx, &r, flat_child(main_graph, GRAPH_OUTPUTS));
    for (size_t i = 0; i < r.kept->count; i++) {
        const flat_object *quant = flat_child(flat_child(r.kept, i), TENSOR_QUANTIZATION);
        flat_object *blocks = flat_child(quant, QUANT_DETAILS);
        if (blocks && quant->fields[QUANT_DETAILS_TYPE].bits == DETAILS_BLOCKWISE) {
            renumber_field(&r, blocks, BLOCKS_SCALES);
            renumber_field(&r, blocks, BLOCKS_ZERO_POINTS);
        }
    }
    flat_link(main_graph, GRAPH_TENSORS, r.kept);
    return true;
}

static bool drop_codes(op_ctx *ctx, flat_object *root)
{
    const flat_object *graphs = flat_child(root, MODEL_SUBGRAPHS);
    renumbering r;
    if (!start_renumbering(ctx, flat_child(root, MODEL_CODES), &r))
        return false;
    for (size_t i = 0; i < flat_count(graphs); i++) {
        const flat_object *operators = flat_child(flat_child(graphs, i), GRAPH_OPERATORS);
        for (size_t k = 0; k < flat_count(operators); k++)
            renumber_field(&r, flat_child(operators, k), OPERATOR_CODE);
    }
    flat_link(root, MODEL_CODES, r.kept);
    return true;
}

static void ask_for_buffers(renumbering *r, const flat_object *tables, size_t slot)
{
    for (size_t i = 0; i < flat_count(tables); i++)
        renumber(r, (int32_t)flat_child(tables, i)->fields[slot].bits);
}

/* The buffers keep their numbers, which the contents of metadata may hold. */
static bool empty_buffers(op_ctx *ctx, const flat_object *root)
{
    const flat_object *graphs = flat_child(root, MODEL_SUBGRAPHS);
    const flat_object *listed = flat_child(root, MODEL_METADATA_BUFFERS);
    renumbering used;
    if (!start_renumbering(ctx, flat_child(root, MODEL_BUFFERS), &used))
        return false;
    for (size_t i = 0; i < flat_count(graphs); i++)
        ask_for_buffers(&used, flat_child(flat_child(graphs, i), GRAPH_TENSORS), TENSOR_BUFFER);
    ask_for_buffers(&used, flat_child(root, MODEL_METADATA), METADATA_BUFFER);
    for (size_t i = 0; i < flat_count(listed); i++)
        renumber(&used, index_at(listed, i));
    for (size_t i = 0; i < flat_count(used.old); i++)
        if (used.numbers[i] == 0)
            flat_link(flat_child(used.old, i), BUFFER_DATA, NULL);
    return true;
}

/* An operator that opserve lacks may call any. */
static bool may_call_subgraphs(const model_part *part)
{
    for (size_t i = 0; i < part->graph->node_count; i++)
        if (part->nodes[i] &&
            (!part->graph->nodes[i].op || part->graph->nodes[i].subgraph_count > 0))
            return true;
    return false;
}

/* Micro's compression lists tensors and buffers by their indexes, in a format of its own. */
static bool has_compression(const flat_object *root)
{
    static const char key[] = "COMPRESSION_METADATA";
    const flat_object *metadata = flat_child(root, MODEL_METADATA);
    for (size_t i = 0; i < flat_count(metadata); i++) {
        const flat_object *name = flat_child(flat_child(metadata, i), METADATA_NAME);
        if (name && name->count == strlen(key) && memcmp(name->scalars, key, name->count) == 0)
            return true;
    }
    return false;
}

bool repack_tflite(op_ctx *ctx, const model_part *part, written_model *model)
{
    const bool is_circle = strcmp(model->format, "circle") == 0;
    flat_object *root = read_tflite_tree(ctx, model->bytes, model->size, is_circle);
    flat_object *graphs = flat_child(root, MODEL_SUBGRAPHS);
    if (flat_count(graphs) == 0 || has_compression(root))
        return ctx_check_memory(ctx);
    if (!may_call_subgraphs(part))
        graphs->count = 1;
    return drop_tensors(ctx, part->graph, flat_child(graphs, 0)) && drop_codes(ctx, root) &&
           empty_buffers(ctx, root) &&
           (model->bytes = flat_write(ctx, root, is_circle ? "CIR0" : "TFL3", &model->size));
}
