/* A file's main graph, and the subgraphs that it leads to. */
#include <inttypes.h>
#include <string.h>

#include "ops/graph/tflite/fields.h"
#include "ops/graph/tflite/reader.h"
#include "ops/graph/tflite/stateful_nodes.h"

bool check_intact(tflite_reader *r)
{
    return !r->file.is_damaged ||
           fail_model(r->ctx,
                      "the .%s file is truncated or damaged: an offset leads past its %zu bytes",
                      r->dialect, r->file.size);
}

/* Files may repeat a name; the later tensors then get "#" and their index after it. */
static bool make_names_unique(op_ctx *ctx, graph *g)
{
    if (!index_names(ctx, g))
        return false;
    for (size_t i = g->tensor_count; i-- > 1;) {
        tensor *t = &g->tensors[g->by_name[i]].tensor;
        if (strcmp(t->name, graph_tensor_name(g, g->by_name[i - 1])) == 0 &&
            !(t->name = ctx_printf(ctx, "%s#%zu", t->name, g->by_name[i])))
            return false;
    }
    return index_names(ctx, g);
}

static bool read_indexes(tflite_reader *r, const graph *g, fb_vector list, const char *owner,
                         bool may_skip, size_t **indexes, size_t *count)
{
    *count = list.count;
    *indexes = ctx_alloc(r->ctx, list.count, sizeof(size_t));
    for (size_t i = 0; *indexes && i < list.count; i++) {
        int64_t index = fb_integer_at(list, i, DT_I32);
        if ((index < 0 || (size_t)index >= g->tensor_count) && !(index == -1 && may_skip))
            return fail_model(r->ctx, "%s uses tensor %" PRId64 ", but there are %zu", owner, index,
                              g->tensor_count);
        (*indexes)[i] = (size_t)index;
    }
    while (*indexes && *count > 0 && (*indexes)[*count - 1] == NOWHERE)
        --*count;
    return *indexes != NULL;
}

static int64_t builtin_code(const tflite_reader *r, fb_table code)
{
    /* Old files have only the byte. Codes from 127 on are only in the wider field. */
    int64_t narrow = fb_integer(code, CODE_OLD_BUILTIN, DT_I8, 0);
    int64_t wide = fb_integer(code, CODE_BUILTIN, DT_I32, 0);
    if (narrow < 0 && r->is_circle)
        return narrow;
    return wide < 0 || wide > narrow ? wide : narrow;
}

/* NULL for a code that is newer than the tables. */
static const builtin_operator *find_builtin(const tflite_reader *r, int64_t number)
{
    const builtin_operator *builtin =
        number < 0 && r->is_circle ? circle_builtins : tflite_builtins;
    while (builtin->name && builtin->code != number)
        builtin++;
    return builtin->name ? builtin : NULL;
}

/* Its own name if opserve has such a custom operator; a builtin one's name must not pass. */
static phrase custom_name(const tflite_reader *r, fb_vector code)
{
    phrase own = {0}, full = {0}, marked = {0};
    phrase_add(&own, "%.*s", (int)smaller(code.count, 80), fb_bytes(code));
    phrase_add(&full, "%s.%s", r->dialect, own.text);
    phrase_add(&marked, "CUSTOM:%s", own.text);
    const op_entry *op = registry_lookup(full.text);
    const bool is_custom = strpbrk(own.text, "abcdefghijklmnopqrstuvwxyz") != NULL ||
                           strcmp(own.text, "CIRCULAR_BUFFER") == 0;
    return op && !r->is_circle && is_custom && strcmp(op->name, full.text) == 0 ? own : marked;
}

static bool read_operator(tflite_reader *r, fb_table code, fb_table table, graph_node *node)
{
    int64_t number = builtin_code(r, code), version = fb_integer(code, CODE_VERSION, DT_I32, 1);
    const builtin_operator *builtin = find_builtin(r, number);
    fb_vector custom = fb_list(code, CODE_CUSTOM, 1);
    phrase other = {0};
    if (number == CUSTOM_OPERATOR)
        other = custom_name(r, custom);
    else if (!builtin)
        phrase_add(&other, "BUILTIN:%" PRId64, number);
    node->opset = version > 1 ? (int)version : 1;
    return set_operator(r->ctx, node, r->dialect,
                        builtin && !*other.text ? builtin->name : other.text) &&
           read_tflite_options(r, builtin, table, node);
}

static bool read_node(tflite_reader *r, fb_table table, graph *g, size_t index)
{
    graph_node *node = &g->nodes[index];
    size_t code = (size_t)fb_integer(table, OPERATOR_CODE, DT_U32, 0);
    if (code >= r->codes.count)
        return fail_model(r->ctx, "node %zu uses operator code %zu, but there are %zu", index, code,
                          r->codes.count);
    if (!read_operator(r, fb_table_at(r->codes, code), table, node))
        return false;
    phrase owner = node_phrase(g, index);
    return read_indexes(r, g, fb_list(table, OPERATOR_INPUTS, 4), owner.text, true, &node->inputs,
                        &node->input_count) &&
           read_indexes(r, g, fb_list(table, OPERATOR_OUTPUTS, 4), owner.text, true, &node->outputs,
                        &node->output_count);
}

static bool read_graph(tflite_reader *r, fb_table subgraph, graph *g)
{
    fb_vector tensors = fb_list(subgraph, GRAPH_TENSORS, 4);
    fb_vector nodes = fb_list(subgraph, GRAPH_OPERATORS, 4),
              name = fb_list(subgraph, GRAPH_NAME, 1);
    g->name = name.count > 0 ? copy_name(r->ctx, fb_bytes(name), name.count) : NULL;
    g->tensors = ctx_zeroed(r->ctx, g->tensor_count = tensors.count, sizeof *g->tensors);
    g->nodes = ctx_zeroed(r->ctx, g->node_count = nodes.count, sizeof *g->nodes);
    if (!ctx_check_memory(r->ctx))
        return false;
    if (r->is_circle && fb_integer(subgraph, CIRCLE_GRAPH_FORMAT, DT_I8, 0) != 0)
        return fail(r->ctx, ERR_UNSUPPORTED, "/model",
                    "the graph is channels-first; convert it with ONE's convert_nchw_to_nhwc");
    for (size_t i = 0; i < nodes.count; i++)
        if (!read_node(r, fb_table_at(nodes, i), g, i))
            return false;
    for (size_t i = 0; i < tensors.count; i++)
        if (!read_tflite_tensor(r, fb_table_at(tensors, i), i, &g->tensors[i]))
            return blame_first_reader(r->ctx, g, i);
    for (size_t i = 0; i < tensors.count; i++)
        if (!read_block_scales(r, fb_table_at(tensors, i), g, &g->tensors[i]))
            return blame_first_reader(r->ctx, g, i);
    for (size_t i = 0; i < nodes.count; i++)
        if (!read_extra_options(r, fb_table_at(nodes, i), g, &g->nodes[i]) ||
            !settle_stateful_node(r->ctx, g, &g->nodes[i]))
            return false;
    return read_indexes(r, g, fb_list(subgraph, GRAPH_INPUTS, 4), "the list of inputs", false,
                        &g->inputs, &g->input_count) &&
           read_indexes(r, g, fb_list(subgraph, GRAPH_OUTPUTS, 4), "the list of outputs", false,
                        &g->outputs, &g->output_count) &&
           make_names_unique(r->ctx, g);
}

/* The module's graph `index` is the file's `file_index`. They differ only for the main graph. */
static bool read_with_callees(tflite_reader *r, graph_module *module, size_t index,
                              size_t file_index, size_t depth)
{
    if (module->graphs[index])
        return true;
    graph *g = module->graphs[index] = ctx_zeroed(r->ctx, 1, sizeof *g);
    if (!g || !check_depth(r->ctx, depth))
        return false;
    g->file_index = file_index;
    if (!read_graph(r, fb_table_at(r->subgraphs, file_index), g))
        return file_index > 0 ? blame_subgraph(r->ctx, file_index) : false;
    for (const graph_node *node = g->nodes; node < g->nodes + g->node_count; node++)
        for (size_t i = 0; i < node->subgraph_count; i++)
            if (!read_with_callees(r, module, node->subgraphs[i], node->subgraphs[i], depth + 1))
                return false;
    return true;
}

static void read_signature_names(tflite_reader *r, fb_vector entries, graph *g)
{
    for (size_t i = 0; i < entries.count; i++) {
        fb_table entry = fb_table_at(entries, i);
        fb_vector name = fb_list(entry, ENTRY_NAME, 1);
        size_t index = (size_t)fb_integer(entry, ENTRY_TENSOR, DT_U32, 0);
        if (name.count > 0 && index < g->tensor_count && !g->tensors[index].signature_name)
            g->tensors[index].signature_name = copy_name(r->ctx, fb_bytes(name), name.count);
    }
}

static size_t graph_of_signature(const tflite_reader *r, size_t position)
{
    return (size_t)fb_integer(fb_table_at(r->signatures, position), SIGNATURE_SUBGRAPH, DT_U32, 0);
}

/* `chosen` is the place of the one that the module asks for, or else of the first that the file's
 * first graph has. It may be NOWHERE. */
static bool list_signatures(tflite_reader *r, graph_module *module, size_t *chosen)
{
    module->signature_count = r->signatures.count;
    module->signatures = ctx_alloc(r->ctx, module->signature_count, sizeof(char *));
    *chosen = NOWHERE;
    for (size_t i = module->signature_count; module->signatures && i-- > 0;) {
        fb_vector name = fb_list(fb_table_at(r->signatures, i), SIGNATURE_KEY, 1);
        module->signatures[i] = name.count > 0 ? copy_name(r->ctx, fb_bytes(name), name.count) : "";
        if (!module->signatures[i])
            return false;
        if (module->signature ? strcmp(module->signature, module->signatures[i]) == 0
                              : graph_of_signature(r, i) == 0)
            *chosen = i;
    }
    return module->signatures != NULL;
}

/* With what only a caller of the model needs to know of it. */
static bool read_main_graph(tflite_reader *r, graph_module *module, size_t signature)
{
    const size_t file_index = signature == NOWHERE ? 0 : graph_of_signature(r, signature);
    if (file_index >= module->graph_count)
        return fail_model(r->ctx, "the signature %s has subgraph %zu, but there are %zu",
                          quoted(module->signature).text, file_index, r->subgraphs.count);
    if (!read_with_callees(r, module, 0, file_index, 0))
        return false;
    graph *g = module->graphs[0];
    fb_vector tensors = fb_list(fb_table_at(r->subgraphs, file_index), GRAPH_TENSORS, 4);
    for (size_t i = 0; i < g->input_count; i++)
        note_unstated_rank(r, fb_table_at(tensors, g->inputs[i]), &g->tensors[g->inputs[i]]);
    if (signature != NOWHERE) {
        fb_table table = fb_table_at(r->signatures, signature);
        g->has_signature = true;
        module->signature = module->signatures[signature];
        read_signature_names(r, fb_list(table, SIGNATURE_INPUTS, 4), g);
        read_signature_names(r, fb_list(table, SIGNATURE_OUTPUTS, 4), g);
    }
    return ctx_check_memory(r->ctx);
}

bool read_tflite(tflite_reader *r, graph_module *module)
{
    op_ctx *ctx = r->ctx;
    fb_table root = fb_root(&r->file);
    r->buffers = fb_list(root, MODEL_BUFFERS, 4);
    r->codes = fb_list(root, MODEL_CODES, 4);
    r->subgraphs = fb_list(root, MODEL_SUBGRAPHS, 4);
    r->signatures = fb_list(root, MODEL_SIGNATURES, 4);
    module->graph_count = r->subgraphs.count > 0 ? r->subgraphs.count : 1;
    module->graphs = ctx_zeroed(ctx, module->graph_count, sizeof(graph *));
    size_t signature;
    bool is_read = module->graphs && list_signatures(r, module, &signature) &&
                   read_main_graph(r, module, signature);
    /* Damage explains any other error, unless that already tells of it or of a lack of memory. */
    bool is_told =
        !is_read && (ctx->error.code != ERR_MODEL || strstr(ctx->error.message, "damaged"));
    return !is_told && check_intact(r) && is_read;
}
