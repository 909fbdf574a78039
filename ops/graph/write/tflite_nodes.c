/* New .tflite and .circle files. */
#include <string.h>

#include "ops/core/packed_bits.h"
#include "ops/graph/tflite/fields.h"
#include "ops/graph/tflite/values.h"
#include "ops/graph/write/formats.h"
#include "ops/graph/write/tflite_options.h"

enum { SCHEMA_VERSION = 3, LEFT_OUT = -1, LAST_OLD_CODE = 127 };

typedef struct {
    op_ctx *ctx;
    bool is_circle;
    const tensor_set *named; /* the file's first tensors, in the same order */
    flat_object *tensors, *buffers, *codes, *operators;
    const stated_node **code_owners; /* by operator code: the first node that has it */
} tflite_writer;

bool tflite_lists_state(const op_entry *op)
{
    return builtin_of(op) != NULL;
}

static void store_values(tflite_writer *w, flat_object *table, const tensor *t)
{
    const byte_span values = t->dtype == DT_BYTES
                                 ? tflite_pack_strings(w->ctx, t)
                                 : (byte_span){tensor_pack(w->ctx, t), packed_size(t)};
    flat_object *buffer = flat_table(w->ctx, BUFFER_DATA + 1);
    flat_link(buffer, BUFFER_DATA, flat_scalars(w->ctx, values.bytes, values.size, 1));
    flat_set(table, TENSOR_BUFFER, DT_U32, (int64_t)flat_append(w->buffers, buffer));
}

static flat_object *quantization_table(op_ctx *ctx, const tensor *t)
{
    const quantization *q = &t->quant;
    flat_object *table = flat_table(ctx, QUANT_FIELDS);
    flat_link(table, QUANT_SCALE, flat_reals(ctx, q->scales, q->count, DT_F32));
    flat_link(table, QUANT_ZERO_POINT, flat_integers(ctx, q->zero_points, q->count, DT_I64));
    flat_set(table, QUANT_AXIS, DT_I32, q->axis < 0 ? q->axis + t->shape.rank : q->axis);
    return table;
}

static bool add_tensor(tflite_writer *w, const tensor *t)
{
    op_ctx *ctx = w->ctx;
    const int type = tflite_type_number(t->dtype, w->is_circle);
    if (type == INT8_MIN)
        return fail_to_state(ctx, "%s is %s, which the format lacks", quoted(t->name).text,
                             dtype_name(t->dtype));
    for (int axis = 0; axis < t->shape.rank; axis++)
        if (t->shape.dims[axis] < 0 || t->shape.dims[axis] > INT32_MAX)
            return fail_to_state(ctx, "%s has shape %s, which the format cannot state",
                                 quoted(t->name).text, shape_phrase(&t->shape).text);
    flat_object *table = flat_table(ctx, TENSOR_FIELDS);
    flat_append(w->tensors, table);
    flat_link(table, TENSOR_NAME, flat_text(ctx, t->name));
    flat_set(table, TENSOR_TYPE, DT_I8, type);
    flat_link(
        table, TENSOR_SHAPE,
        flat_integers(ctx, t->shape.dims, t->shape.rank > 0 ? (size_t)t->shape.rank : 0, DT_I32));
    flat_set(table, TENSOR_HAS_RANK, DT_BOOL, t->shape.rank != RANK_UNKNOWN);
    if (tensor_is_quantized(t) && t->quant.block_size == 0)
        flat_link(table, TENSOR_QUANTIZATION, quantization_table(ctx, t));
    if (t->is_weight)
        store_values(w, table, t);
    return ctx_check_memory(ctx);
}

static flat_object *table_of(const tflite_writer *w, const tensor *t)
{
    return flat_child(w->tensors, tensor_set_find(w->named, t->name));
}

/* The scales of blocks are an FP16 tensor of their own. */
static bool add_block_scales(tflite_writer *w, const tensor *t)
{
    op_ctx *ctx = w->ctx;
    tensor scales = {ctx_printf(ctx, "%s_scales", t->name), .dtype = DT_F16,
                     .shape = quantization_shape(&t->quant, &t->shape), .is_weight = true};
    if (!scales.name || !tensor_allocate(ctx, &scales))
        return false;
    for (size_t i = 0; i < t->quant.count; i++)
        element_set_real(DT_F16, scales.data, i, t->quant.scales[i]);
    flat_object *blocks = flat_table(ctx, BLOCKS_FIELDS), *quant = flat_table(ctx, QUANT_FIELDS);
    flat_set(blocks, BLOCKS_SCALES, DT_I32, (int64_t)flat_count(w->tensors));
    flat_set(blocks, BLOCKS_ZERO_POINTS, DT_I32, LEFT_OUT);
    flat_set(blocks, BLOCKS_SIZE, DT_I32, t->quant.block_size);
    flat_set(quant, QUANT_DETAILS_TYPE, DT_U8, DETAILS_BLOCKWISE);
    flat_link(quant, QUANT_DETAILS, blocks);
    flat_link(table_of(w, t), TENSOR_QUANTIZATION, quant);
    return add_tensor(w, &scales);
}

/* For DENSIFY. Every level is dense, so the stored values are the tensor's own. */
static flat_object *sparsity_table(op_ctx *ctx, const shape *s)
{
    const size_t rank = (size_t)s->rank;
    int64_t order[MAX_RANK];
    flat_object *table = flat_table(ctx, SPARSITY_FIELDS), *levels = flat_tables(ctx, rank);
    for (size_t axis = 0; axis < rank; axis++) {
        flat_object *level = flat_table(ctx, LEVEL_FIELDS);
        flat_set(level, LEVEL_DENSE_SIZE, DT_I32, s->dims[axis]);
        order[axis] = (int64_t)flat_append(levels, level);
    }
    flat_link(table, SPARSITY_ORDER, flat_integers(ctx, order, rank, DT_I32));
    flat_link(table, SPARSITY_LEVELS, levels);
    return table;
}

static real_list intermediate_scales(const op_node *node)
{
    const attr_def *def = attr_find(node->def->attrs, "intermediate_scales");
    return def ? attr_load(def, node->attrs).reals : (real_list){0};
}

/* They have no values, only their quantization. */
static bool add_intermediates(tflite_writer *w, const op_node *node, flat_object *table)
{
    const real_list scales = intermediate_scales(node);
    if (scales.count == 0)
        return true;
    const int_list zeros =
        attr_load(attr_find(node->def->attrs, "intermediate_zero_points"), node->attrs).ints;
    int64_t *indexes = ctx_alloc(w->ctx, scales.count, sizeof *indexes);
    for (size_t i = 0; indexes && i < scales.count; i++) {
        const int64_t zero = i < zeros.count ? zeros.values[i] : 0;
        const tensor t = {ctx_printf(w->ctx, "%s_intermediate_%zu", node->out->name, i),
                          .dtype = DT_I16, .shape = {1, {0}},
                          .quant = {1, .scales = &scales.values[i], .zero_points = &zero}};
        indexes[i] = (int64_t)flat_count(w->tensors);
        if (!t.name || !add_tensor(w, &t))
            return false;
    }
    if (indexes)
        flat_link(table, OPERATOR_INTERMEDIATES,
                  flat_integers(w->ctx, indexes, scales.count, DT_I32));
    return indexes != NULL;
}

static int version_of(const stated_node *n)
{
    /* The runtimes lack version 1 of it. */
    const int first = name_distance(n->node.def->name, "BROADCAST_TO") == 0 ? 2 : 1;
    return n->node.def->since > first ? n->node.def->since : first;
}

static size_t code_index(tflite_writer *w, const stated_node *n)
{
    for (size_t i = 0; i < flat_count(w->codes); i++)
        if (w->code_owners[i]->node.def == n->node.def)
            return i;
    const builtin_operator *builtin = builtin_of(n->op);
    const int number = builtin ? builtin->code : CUSTOM_OPERATOR;
    flat_object *code = flat_table(w->ctx, CODE_FIELDS);
    flat_set(code, CODE_OLD_BUILTIN, DT_I8, number < LAST_OLD_CODE ? number : LAST_OLD_CODE);
    flat_set(code, CODE_BUILTIN, DT_I32, number);
    flat_set(code, CODE_VERSION, DT_I32, version_of(n));
    flat_link(code, CODE_CUSTOM, builtin ? NULL : flat_text(w->ctx, n->node.def->name));
    w->code_owners[flat_count(w->codes)] = n;
    return flat_append(w->codes, code);
}

static flat_object *index_list(tflite_writer *w, const tensor *tensors, size_t count)
{
    int32_t *indexes = ctx_alloc(w->ctx, count, sizeof *indexes);
    for (size_t i = 0; indexes && i < count; i++)
        indexes[i] = tensor_is_present(&tensors[i])
                         ? (int32_t)tensor_set_find(w->named, tensors[i].name)
                         : LEFT_OUT;
    return flat_scalars(w->ctx, indexes, count, sizeof *indexes);
}

static bool is_all_zeros(const tensor *t)
{
    for (size_t i = 0; t->data && i < tensor_count(t); i++)
        if (element_bits(t->dtype, t->data, i) != 0)
            return false;
    return true;
}

/* Marks the node's variables, and tells how many inputs its Operator lists. */
static bool settle_inputs(tflite_writer *w, const stated_node *n, size_t *count)
{
    const op_node *node = &n->node;
    bool has_variables = false;
    *count = 0;
    for (size_t i = 0; i < node->input_count; i++) {
        const tensor *in = &node->in[i];
        const bool is_state = is_state_port(node->def->inputs, i);
        if (!tensor_is_present(in))
            continue;
        if (is_state && !tflite_lists_state(n->op)) {
            if (!is_all_zeros(in))
                return fail_to_state(w->ctx, "a model cannot set the state %s; leave it out",
                                     quoted(in->name).text);
            continue;
        }
        if (is_state)
            flat_set(table_of(w, in), TENSOR_IS_VARIABLE, DT_BOOL, true);
        has_variables |= is_state;
        *count = i + 1;
    }
    /* The recurrent kernels count their inputs, those that are left out too, and ONE counts the
     * bias after a filter. */
    const bool is_layer =
        node->input_count == 3 && strcmp(port_at(node->def->inputs, 1)->name, "filter") == 0;
    *count = has_variables || (w->is_circle && is_layer) ? node->input_count : *count;
    return true;
}

static size_t listed_outputs(const op_node *node)
{
    const attr_def *merging = attr_find(node->def->attrs, "merge_outputs");
    if (merging && attr_load(merging, node->attrs).integer)
        return 1;
    size_t count = 0;
    while (count < node->output_count && !is_state_port(node->def->outputs, count))
        count++;
    return count;
}

static bool add_operator(tflite_writer *w, const stated_node *n)
{
    const op_node *node = &n->node;
    size_t input_count;
    if (!settle_inputs(w, n, &input_count))
        return false;
    flat_object *table = flat_table(w->ctx, OPERATOR_FIELDS);
    flat_append(w->operators, table);
    flat_set(table, OPERATOR_CODE, DT_U32, (int64_t)code_index(w, n));
    flat_link(table, OPERATOR_INPUTS, index_list(w, node->in, input_count));
    flat_link(table, OPERATOR_OUTPUTS, index_list(w, node->out, listed_outputs(node)));
    if (strcmp(node->name, "tflite.DENSIFY") == 0)
        flat_link(table_of(w, node->in), TENSOR_SPARSITY, sparsity_table(w->ctx, &node->in->shape));
    if (strcmp(node->name, "tflite.CIRCULAR_BUFFER") == 0)
        flat_set(table_of(w, node->out), TENSOR_IS_VARIABLE, DT_BOOL, true);
    return add_intermediates(w, node, table) && write_tflite_options(w->ctx, n->op, node, table);
}

static bool add_contents(tflite_writer *w, const stated_node *nodes, size_t count)
{
    const tensor_set *named = w->named;
    flat_append(w->buffers, flat_table(w->ctx, 0)); /* buffer 0 stands for no values */
    for (size_t i = 0; i < named->count; i++)
        if (!add_tensor(w, named->items[i]))
            return false;
    for (size_t i = 0; i < named->count; i++)
        if (named->items[i]->quant.block_size > 0 && !add_block_scales(w, named->items[i]))
            return false;
    for (size_t i = 0; i < count; i++)
        if (!add_operator(w, &nodes[i]))
            return error_prefix(w->ctx, nodes[i].op->name);
    return true;
}

bool write_tflite_nodes(op_ctx *ctx, const stated_node *nodes, size_t count,
                        const tensor_set *tensors, written_model *model)
{
    size_t room = 2 * tensors->count + 1; /* any may have a tensor for its blocks' scales */
    for (size_t i = 0; i < count; i++)
        room += intermediate_scales(&nodes[i].node).count;
    tflite_writer w = {
        ctx,
        .is_circle = strcmp(model->format, "circle") == 0,
        .named = tensors,
        .tensors = flat_tables(ctx, room),
        .buffers = flat_tables(ctx, room),
        .codes = flat_tables(ctx, count),
        .operators = flat_tables(ctx, count),
        .code_owners = ctx_alloc(ctx, count, sizeof(stated_node *)),
    };
    if (!ctx_check_memory(ctx) || !add_contents(&w, nodes, count))
        return false;

    flat_object *main_graph = flat_table(ctx, GRAPH_FIELDS), *graphs = flat_tables(ctx, 1);
    flat_link(main_graph, GRAPH_TENSORS, w.tensors);
    flat_link(main_graph, GRAPH_INPUTS, index_list(&w, model->inputs, model->input_count));
    flat_link(main_graph, GRAPH_OUTPUTS, index_list(&w, model->outputs, model->output_count));
    flat_link(main_graph, GRAPH_OPERATORS, w.operators);
    flat_link(main_graph, GRAPH_NAME, flat_text(ctx, "main"));
    flat_append(graphs, main_graph);

    flat_object *root = flat_table(ctx, MODEL_FIELDS);
    flat_set(root, MODEL_VERSION, DT_U32, SCHEMA_VERSION);
    flat_link(root, MODEL_CODES, w.codes);
    flat_link(root, MODEL_SUBGRAPHS, graphs);
    flat_link(root, MODEL_DESCRIPTION, flat_text(ctx, MODEL_MARK));
    flat_link(root, MODEL_BUFFERS, w.buffers);
    model->bytes = flat_write(ctx, root, w.is_circle ? "CIR0" : "TFL3", &model->size);
    return model->bytes != NULL;
}
