/* Without its schema, a table cannot be moved: nothing tells which of its fields are offsets. So a
 * copy of the file is changed in place, and new lists go after its end. Whatever opserve does not
 * know then stays as it was. */
#include <string.h>

#include "ops/graph/flatbuffer.h"
#include "ops/graph/tflite/fields.h"
#include "ops/graph/write/flat_tree.h"
#include "ops/graph/write/part_formats.h"

enum { WORD = 4 };

typedef struct {
    op_ctx *ctx;
    const model_part *part;
    flatbuffer original; /* all reads go here, and all writes to `bytes` */
    fb_table root, graph;
    uint8_t *bytes;
    size_t size;
} file_editor;

/* A damaged file may place a field anywhere. */
static void put_word(file_editor *e, size_t at, size_t value)
{
    const uint32_t word = (uint32_t)value;
    if (at <= e->size - WORD)
        memcpy(e->bytes + at, &word, WORD);
}

/* What a list of `size` bytes adds to the file: its count, and zeros that end a string. */
static size_t list_room(size_t size)
{
    return WORD + parts_of(size + 1, WORD) * WORD;
}

/* Points a field that is present to a new list, and tells where the list's items go. */
static size_t append_list(file_editor *e, fb_table table, int field, size_t count, size_t item_size)
{
    const size_t list = e->size, from = fb_field_position(table, field);
    e->size += list_room(count * item_size);
    put_word(e, list, count);
    put_word(e, from, list - from);
    return list + WORD;
}

/* The graph gives the first value of a variable an index of its own, past those of the file. */
static size_t index_in_file(file_editor *e, size_t index)
{
    const size_t position = graph_input_position(e->part->graph, index);
    return position == NOWHERE
               ? index
               : (size_t)fb_integer_at(fb_list(e->graph, GRAPH_INPUTS, WORD), position, DT_I32);
}

/* A runner knows tensors by name, so one whose name the file repeats gets the graph's. */
static void settle_name(file_editor *e, size_t index)
{
    const fb_table table =
        fb_table_at(fb_list(e->graph, GRAPH_TENSORS, WORD), index_in_file(e, index));
    const fb_vector stated = fb_list(table, TENSOR_NAME, 1);
    const char *name = graph_tensor_name(e->part->graph, index);
    const size_t length = strlen(name);
    if (!fb_text_is(stated, name) && fb_has(table, TENSOR_NAME) &&
        !e->part->graph->tensors[index].is_variable)
        memcpy(e->bytes + append_list(e, table, TENSOR_NAME, length, 1), name, length);
}

static bool replace_indexes(file_editor *e, int field, const size_t *indexes, size_t count)
{
    if (!fb_has(e->graph, field))
        return count == 0 || fail(e->ctx, ERR_UNSUPPORTED, "/model",
                                  "the file has no list of inputs, so no part of it can take any");
    const size_t items = append_list(e, e->graph, field, count, WORD);
    for (size_t i = 0; i < count; i++)
        put_word(e, items + i * WORD, index_in_file(e, indexes[i]));
    return true;
}

/* Closes up a list of tables over those that `stays` refuses. */
static void filter_tables(file_editor *e, fb_vector list,
                          bool (*stays)(file_editor *e, fb_table table, size_t index))
{
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++) {
        const fb_table table = fb_table_at(list, i);
        const size_t at = list.at + kept * WORD;
        if (!stays(e, table, i))
            continue;
        put_word(e, at, table.at - at);
        kept++;
    }
    if (kept < list.count)
        put_word(e, list.at - WORD, kept);
}

static bool operator_stays(file_editor *e, fb_table table, size_t index)
{
    return e->part->nodes[index];
}

/* A signature must not name a tensor that has ceased to be an output. */
static bool signature_stays(file_editor *e, fb_table table, size_t index)
{
    const model_part *part = e->part;
    if (!part_has_all_nodes(part))
        return false;
    if (fb_integer(table, SIGNATURE_SUBGRAPH, DT_U32, 0) != 0)
        return true;
    const fb_vector entries = fb_list(table, SIGNATURE_OUTPUTS, WORD);
    bool stays = true;
    for (size_t i = 0; stays && i < entries.count; i++) {
        const size_t named = (size_t)fb_integer(fb_table_at(entries, i), ENTRY_TENSOR, DT_U32, 0);
        stays = false;
        for (size_t k = 0; !stays && k < part->output_count; k++)
            stays = part->outputs[k] == named;
    }
    return stays;
}

/* Micro's plan of memory would let later nodes overwrite the new outputs, and the order of effects
 * goes by the operators' indexes. */
static bool metadata_stays(file_editor *e, fb_table table, size_t index)
{
    const fb_vector name = fb_list(table, METADATA_NAME, 1);
    return !fb_text_is(name, "OfflineMemoryAllocation") &&
           (part_has_all_nodes(e->part) || !fb_text_is(name, "model_control_dependencies"));
}

static size_t room_for(const graph *g, const size_t *indexes, size_t count)
{
    size_t room = list_room(count * WORD);
    for (size_t i = 0; i < count; i++)
        room += list_room(strlen(graph_tensor_name(g, indexes[i])));
    return room;
}

static bool change_graph(file_editor *e)
{
    const model_part *part = e->part;
    filter_tables(e, fb_list(e->graph, GRAPH_OPERATORS, WORD), operator_stays);
    filter_tables(e, fb_list(e->root, MODEL_SIGNATURES, WORD), signature_stays);
    filter_tables(e, fb_list(e->root, MODEL_METADATA, WORD), metadata_stays);
    return replace_indexes(e, GRAPH_INPUTS, part->inputs, part->input_count) &&
           replace_indexes(e, GRAPH_OUTPUTS, part->outputs, part->output_count);
}

bool write_tflite_part(op_ctx *ctx, byte_span file, const model_part *part, written_model *model)
{
    const graph *g = part->graph;
    if (g->file_index != 0)
        return fail(ctx, ERR_UNSUPPORTED, "/signature",
                    "opserve writes parts only of a file's first subgraph; leave signature out");
    file_editor e = {ctx, part, {(const uint8_t *)file.bytes, file.size}};
    e.root = fb_root(&e.original);
    e.graph = fb_table_at(fb_list(e.root, MODEL_SUBGRAPHS, WORD), 0);
    if (fb_list(e.graph, GRAPH_OPERATORS, WORD).count != g->node_count)
        return fail(ctx, ERR_MODEL, "/model", "the file has changed since it was read");
    const size_t aligned = e.size = parts_of(file.size, WORD) * WORD;
    const size_t room = e.size + room_for(g, part->inputs, part->input_count) +
                        room_for(g, part->outputs, part->output_count);
    if (!check_flat_size(ctx, room) || !(e.bytes = ctx_zeroed(ctx, room, 1)))
        return false;
    memcpy(e.bytes, file.bytes, file.size);
    for (size_t i = 0; i < part->input_count; i++)
        settle_name(&e, part->inputs[i]);
    for (size_t i = 0; i < part->output_count; i++)
        settle_name(&e, part->outputs[i]);
    if (!part_is_unchanged(part) && !change_graph(&e))
        return false;
    model->bytes = e.bytes;
    model->size = e.size > aligned ? e.size : file.size;
    return part_has_all_nodes(part) || repack_tflite(ctx, part, model);
}
