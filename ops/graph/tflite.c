/* .tflite and .circle files. Only the first subgraph is read; others serve control flow. */
#include <inttypes.h>
#include <string.h>

#include "ops/graph/readers.h"
#include "ops/graph/tflite_schema.h"

/* Field numbers, table by table. */
enum { MODEL_CODES = 1, MODEL_SUBGRAPHS = 2, MODEL_BUFFERS = 4 };
enum { GRAPH_TENSORS, GRAPH_INPUTS, GRAPH_OUTPUTS, GRAPH_OPERATORS, CIRCLE_GRAPH_FORMAT = 5 };
enum {
    TENSOR_SHAPE,
    TENSOR_TYPE,
    TENSOR_BUFFER,
    TENSOR_NAME,
    TENSOR_QUANTIZATION,
    TENSOR_IS_VARIABLE,
    TENSOR_SPARSITY,
    TENSOR_SIGNATURE,
    CIRCLE_TENSOR_COMPRESSION = 10
};
enum { QUANT_SCALE = 2, QUANT_ZERO_POINT, QUANT_DETAILS_TYPE, QUANT_AXIS = 6 };
enum { BUFFER_DATA, BUFFER_OFFSET, BUFFER_SIZE };
enum { OPERATOR_CODE, OPERATOR_INPUTS, OPERATOR_OUTPUTS, OPERATOR_OPTIONS_TYPE, OPERATOR_OPTIONS };
enum { CODE_OLD_BUILTIN, CODE_CUSTOM, CODE_BUILTIN = 3 };
enum { CUSTOM_OPERATOR = 32 };

typedef struct {
    op_ctx *ctx;
    flatbuffer file;
    bool is_circle;
    fb_vector buffers, codes;
    graph *g;
} reader;

static bool check_intact(reader *r)
{
    return !r->file.is_damaged ||
           fail_model(r->ctx,
                      "the .%s file is truncated or damaged: an offset leads past its %zu bytes",
                      r->g->format, r->file.size);
}

static void read_type(int64_t number, graph_tensor *t)
{
    static const dtype types[] = {
        [0] = DT_F32,  [1] = DT_F16,  [2] = DT_I32,   [3] = DT_U8,   [4] = DT_I64,
        [6] = DT_BOOL, [7] = DT_I16,  [9] = DT_I8,    [10] = DT_F64, [12] = DT_U64,
        [15] = DT_U32, [16] = DT_U16, [18] = DT_BF16,
    };
    t->tensor.dtype = number >= 0 && (size_t)number < COUNT_OF(types) ? types[number] : DT_NONE;
    if (t->tensor.dtype == DT_NONE)
        t->lack = number == 5                    ? "the datatype STRING"
                  : number == 17 || number == -1 ? "a 4-bit datatype"
                                                 : "a complex, resource or newer datatype";
}

static bool read_sizes(reader *r, fb_vector sizes, graph_tensor *t)
{
    shape *s = &t->tensor.shape;
    s->rank = sizes.count <= MAX_RANK ? (int)sizes.count : RANK_UNKNOWN;
    t->lack = sizes.count <= MAX_RANK ? t->lack : "a rank above 8";
    for (int axis = 0; axis < s->rank; axis++) {
        s->dims[axis] = fb_integer_at(sizes, (size_t)axis, DT_I32);
        if (s->dims[axis] < SIZE_UNKNOWN)
            return fail_model(r->ctx, "%s has size %" PRId64 " on axis %d",
                              quoted(t->tensor.name).text, s->dims[axis], axis);
    }
    return true;
}

/* The file's own, if it has one for each scale and has aligned them. */
static const int64_t *read_zero_points(op_ctx *ctx, fb_vector zeros, size_t count)
{
    if (zeros.count == count && (uintptr_t)fb_bytes(zeros) % sizeof(int64_t) == 0)
        return (const int64_t *)fb_bytes(zeros);
    int64_t *copy = ctx_alloc(ctx, count, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = fb_integer_at(zeros, zeros.count > 1 ? i : 0, DT_I64);
    return copy;
}

static bool read_quantization(reader *r, fb_table table, tensor *t)
{
    fb_vector scales = fb_list(table, QUANT_SCALE, 4), zeros = fb_list(table, QUANT_ZERO_POINT, 8);
    size_t count = scales.count;
    if (count == 0 || !dtype_in(t->dtype, ON_INTEGERS) ||
        (count == 1 && fb_float_at(scales, 0) == 0))
        return true;
    if (zeros.count > 1 && zeros.count != count)
        return fail_model(r->ctx, "%s has %zu scales but %zu zero points", quoted(t->name).text,
                          count, zeros.count);
    double *own_scales = ctx_alloc(r->ctx, count, sizeof(double));
    const int64_t *own_zeros = read_zero_points(r->ctx, zeros, count);
    if (!own_scales || !own_zeros)
        return false;
    for (size_t i = 0; i < count; i++)
        own_scales[i] = fb_float_at(scales, i);
    /* Early converters gave a bias its filter's axis. */
    int axis = t->shape.rank == 1 || count == 1 ? 0 : (int)fb_integer(table, QUANT_AXIS, DT_I32, 0);
    if (count > 1 && (axis < 0 || axis >= t->shape.rank || t->shape.dims[axis] != (int64_t)count))
        return fail_model(r->ctx, "%s of shape %s has %zu scales along axis %d",
                          quoted(t->name).text, shape_phrase(&t->shape).text, count, axis);
    t->quant = (quantization){count, count > 1, axis, own_scales, own_zeros};
    return true;
}

static bool read_values(reader *r, fb_table table, graph_tensor *t)
{
    size_t index = (size_t)fb_integer(table, TENSOR_BUFFER, DT_U32, 0);
    if (index > 0 && index >= r->buffers.count)
        return fail_model(r->ctx, "%s uses buffer %zu, but there are %zu",
                          quoted(t->tensor.name).text, index, r->buffers.count);
    fb_table buffer = fb_table_at(r->buffers, index);
    fb_vector data = fb_list(buffer, BUFFER_DATA, 1);
    /* A model above 2 GB keeps its weights after the flatbuffer. Offsets 0 and 1 mean none. */
    size_t offset = (size_t)fb_integer(buffer, BUFFER_OFFSET, DT_U64, 0);
    if (offset > 1) {
        data = (fb_vector){&r->file, offset, (size_t)fb_integer(buffer, BUFFER_SIZE, DT_U64, 0)};
        r->file.is_damaged |= offset > r->file.size || data.count > r->file.size - offset;
    }
    if (!check_intact(r))
        return false;
    /* Such a tensor needs no writer, though no node that reads it will run. */
    t->tensor.is_weight = t->lack && (data.count > 0 || fb_has(table, TENSOR_IS_VARIABLE));
    return t->lack || data.count == 0 ||
           set_constant(r->ctx, &t->tensor, fb_bytes(data), data.count);
}

static bool read_tensor(reader *r, fb_table table, size_t index, graph_tensor *t)
{
    fb_vector name = fb_list(table, TENSOR_NAME, 1),
              signature = fb_list(table, TENSOR_SIGNATURE, 4);
    fb_table quant = fb_child(table, TENSOR_QUANTIZATION);
    t->tensor.name = name.count > 0 ? copy_name(r->ctx, fb_bytes(name), name.count)
                                    : ctx_printf(r->ctx, "#%zu", index);
    t->tensor.path = "/model";
    read_type(fb_integer(table, TENSOR_TYPE, DT_I8, 0), t);
    if (fb_integer(table, TENSOR_IS_VARIABLE, DT_BOOL, 0))
        t->lack = "state that lasts between runs";
    if (fb_has(table, TENSOR_SPARSITY))
        t->lack = "sparse storage";
    if (fb_integer(quant, QUANT_DETAILS_TYPE, DT_U8, 0))
        t->lack = "block or custom quantization";
    if (r->is_circle && fb_integer(table, CIRCLE_TENSOR_COMPRESSION, DT_I8, 0))
        t->lack = "compressed storage";
    return t->tensor.name && read_sizes(r, fb_list(table, TENSOR_SHAPE, 4), t) &&
           (t->lack || read_quantization(r, quant, &t->tensor)) && read_values(r, table, t) &&
           (t->tensor.data || signature.count == 0 || read_sizes(r, signature, t));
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

static bool read_indexes(reader *r, fb_vector list, const char *owner, bool may_skip,
                         size_t **indexes, size_t *count)
{
    *count = list.count;
    *indexes = ctx_alloc(r->ctx, list.count, sizeof(size_t));
    for (size_t i = 0; *indexes && i < list.count; i++) {
        int64_t index = fb_integer_at(list, i, DT_I32);
        if ((index < 0 || (size_t)index >= r->g->tensor_count) && !(index == -1 && may_skip))
            return fail_model(r->ctx, "%s uses tensor %" PRId64 ", but there are %zu", owner, index,
                              r->g->tensor_count);
        (*indexes)[i] = (size_t)index;
    }
    while (*indexes && *count > 0 && (*indexes)[*count - 1] == NOWHERE)
        --*count;
    return *indexes != NULL;
}

static bool read_operator_code(reader *r, fb_table code, graph_node *node)
{
    /* Old files have only the byte. Codes from 127 on are only in the wider field. */
    int64_t narrow = fb_integer(code, CODE_OLD_BUILTIN, DT_I8, 0);
    int64_t wide = fb_integer(code, CODE_BUILTIN, DT_I32, 0);
    int64_t number = narrow < 0 && r->is_circle  ? narrow
                     : wide < 0 || wide > narrow ? wide
                                                 : narrow;
    const char *name = number >= 0 || r->is_circle ? tflite_operator_name(number) : NULL;
    phrase other = {0};
    fb_vector custom = fb_list(code, CODE_CUSTOM, 1);
    if (number == CUSTOM_OPERATOR)
        phrase_add(&other, "CUSTOM:%.*s", custom.count < 80 ? (int)custom.count : 80,
                   fb_bytes(custom));
    else if (!name)
        phrase_add(&other, "BUILTIN:%" PRId64, number);
    return set_operator(r->ctx, node, r->g->format, *other.text ? other.text : name);
}

static bool read_node(reader *r, fb_table table, size_t index, graph_node *node)
{
    size_t code = (size_t)fb_integer(table, OPERATOR_CODE, DT_U32, 0);
    if (code >= r->codes.count)
        return fail_model(r->ctx, "node %zu uses operator code %zu, but there are %zu", index, code,
                          r->codes.count);
    if (!read_operator_code(r, fb_table_at(r->codes, code), node))
        return false;
    phrase owner = node_phrase(r->g, index);
    return read_indexes(r, fb_list(table, OPERATOR_INPUTS, 4), owner.text, true, &node->inputs,
                        &node->input_count) &&
           read_indexes(r, fb_list(table, OPERATOR_OUTPUTS, 4), owner.text, true, &node->outputs,
                        &node->output_count) &&
           read_tflite_options(r->ctx, fb_integer(table, OPERATOR_OPTIONS_TYPE, DT_U8, 0),
                               fb_child(table, OPERATOR_OPTIONS), node);
}

static bool read_graph(reader *r, fb_table subgraph)
{
    graph *g = r->g;
    fb_vector tensors = fb_list(subgraph, GRAPH_TENSORS, 4),
              nodes = fb_list(subgraph, GRAPH_OPERATORS, 4);
    g->tensors = ctx_zeroed(r->ctx, g->tensor_count = tensors.count, sizeof *g->tensors);
    g->nodes = ctx_zeroed(r->ctx, g->node_count = nodes.count, sizeof *g->nodes);
    if (!g->tensors || !g->nodes)
        return false;
    if (r->is_circle && fb_integer(subgraph, CIRCLE_GRAPH_FORMAT, DT_I8, 0) != 0)
        return fail(r->ctx, ERR_UNSUPPORTED, "/model",
                    "the graph is channels-first; convert it with ONE's convert_nchw_to_nhwc");
    for (size_t i = 0; i < nodes.count; i++)
        if (!read_node(r, fb_table_at(nodes, i), i, &g->nodes[i]))
            return false;
    for (size_t i = 0; i < tensors.count; i++)
        if (!read_tensor(r, fb_table_at(tensors, i), i, &g->tensors[i]))
            return blame_first_reader(r->ctx, g, i);
    return read_indexes(r, fb_list(subgraph, GRAPH_INPUTS, 4), "the list of inputs", false,
                        &g->inputs, &g->input_count) &&
           read_indexes(r, fb_list(subgraph, GRAPH_OUTPUTS, 4), "the list of outputs", false,
                        &g->outputs, &g->output_count) &&
           make_names_unique(r->ctx, g);
}

bool read_tflite(op_ctx *ctx, const void *bytes, size_t size, bool is_circle, graph *g)
{
    reader r = {ctx, {bytes, size}, is_circle, .g = g};
    g->format = is_circle ? "circle" : "tflite";
    fb_table root = fb_root(&r.file);
    r.buffers = fb_list(root, MODEL_BUFFERS, 4);
    r.codes = fb_list(root, MODEL_CODES, 4);
    bool is_read = read_graph(&r, fb_table_at(fb_list(root, MODEL_SUBGRAPHS, 4), 0));
    /* Damage explains any other error, unless that already tells of it or of a lack of memory. */
    bool is_told =
        !is_read && (ctx->error.code != ERR_MODEL || strstr(ctx->error.message, "damaged"));
    return !is_told && check_intact(&r) && is_read;
}
