#include <inttypes.h>

#include "ops/core/packed_bits.h"
#include "ops/graph/tflite/fields.h"
#include "ops/graph/tflite/reader.h"
#include "ops/graph/tflite/values.h"

enum { TYPES_IN_CIRCLE = 18 };

/* By their numbers. A RESOURCE, 13, is the handle of a variable or a table: an INT32, as in the
 * runtime. */
static const dtype types[] = {
    [0] = DT_F32,     [1] = DT_F16,   [2] = DT_I32,  [3] = DT_U8,   [4] = DT_I64,
    [5] = DT_BYTES,   [6] = DT_BOOL,  [7] = DT_I16,  [8] = DT_C64,  [9] = DT_I8,
    [10] = DT_F64,    [12] = DT_U64,  [13] = DT_I32, [15] = DT_U32, [16] = DT_U16,
    [17] = DT_I4,     [18] = DT_BF16, [19] = DT_I2,  [20] = DT_U4,  [21] = DT_F8E4M3FN,
    [22] = DT_F8E5M2,
};

int tflite_type_number(dtype type, bool is_circle)
{
    const size_t count = is_circle ? TYPES_IN_CIRCLE : COUNT_OF(types);
    for (size_t number = 0; type != DT_NONE && number < count; number++)
        if (types[number] == type)
            return (int)number;
    return INT8_MIN;
}

static void read_type(int64_t number, graph_tensor *t)
{
    t->tensor.dtype = number >= 0 && (size_t)number < COUNT_OF(types) ? types[number] : DT_NONE;
    if (t->tensor.dtype == DT_NONE)
        t->lack = number == -1 ? "the datatype UINT4" : "a COMPLEX128, variant or newer datatype";
}

static bool read_sizes(tflite_reader *r, fb_vector sizes, graph_tensor *t)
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

static bool read_quantization(tflite_reader *r, fb_table table, tensor *t)
{
    fb_vector scales = fb_list(table, QUANT_SCALE, 4), zeros = fb_list(table, QUANT_ZERO_POINT, 8);
    size_t count = scales.count;
    if (count == 0 || !dtype_is_integer(t->dtype) || (count == 1 && fb_float_at(scales, 0) == 0))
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
    int axis = t->shape.rank == 1 ? 0 : (int)fb_integer(table, QUANT_AXIS, DT_I32, 0);
    if (count > 1 && (axis < 0 || axis >= t->shape.rank || t->shape.dims[axis] != (int64_t)count))
        return fail_model(r->ctx, "%s of shape %s has %zu scales along axis %d",
                          quoted(t->name).text, shape_phrase(&t->shape).text, count, axis);
    /* A lone scale keeps its axis: the XNNPACK delegate declines a tensor that names a later one.
     */
    t->quant = (quantization){count, count > 1, axis, own_scales, own_zeros};
    return true;
}

static bool read_packed_values(tflite_reader *r, fb_vector data, tensor *t)
{
    if (!shape_is_known(&t->shape) || data.count < packed_size(t))
        return fail_model(r->ctx, "the weights %s have %zu bytes, too few for %s of shape %s",
                          quoted(t->name).text, data.count, dtype_name(t->dtype),
                          shape_phrase(&t->shape).text);
    t->is_weight = true;
    return tensor_unpack(r->ctx, fb_bytes(data), t);
}

static bool read_values(tflite_reader *r, fb_table table, graph_tensor *t)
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
    t->tensor.is_weight = t->lack && data.count > 0;
    if (t->lack || t->is_variable || data.count == 0)
        return true;
    if (t->tensor.dtype == DT_BYTES)
        return tflite_read_strings(r->ctx, (byte_span){(const char *)fb_bytes(data), data.count},
                                   &t->tensor);
    if (fb_has(table, TENSOR_SPARSITY))
        return read_sparse_values(r, fb_child(table, TENSOR_SPARSITY), data, &t->tensor);
    if (dtype_is_packable(t->tensor.dtype))
        return read_packed_values(r, data, &t->tensor);
    /* The runtime ignores bytes beyond those that the shape takes. */
    return set_constant(r->ctx, &t->tensor, fb_bytes(data),
                        smaller(data.count, tensor_bytes(&t->tensor)));
}

bool read_tflite_tensor(tflite_reader *r, fb_table table, size_t index, graph_tensor *t)
{
    fb_vector name = fb_list(table, TENSOR_NAME, 1),
              signature = fb_list(table, TENSOR_SIGNATURE, 4);
    fb_table quant = fb_child(table, TENSOR_QUANTIZATION);
    t->tensor.name = name.count > 0 ? copy_name(r->ctx, fb_bytes(name), name.count)
                                    : ctx_printf(r->ctx, "#%zu", index);
    t->tensor.path = "/model";
    read_type(fb_integer(table, TENSOR_TYPE, DT_I8, 0), t);
    t->is_variable = fb_integer(table, TENSOR_IS_VARIABLE, DT_BOOL, 0) != 0;
    if (fb_has(table, TENSOR_SPARSITY) && dtype_is_packable(t->tensor.dtype))
        t->lack = "sparse storage of packed values";
    const int64_t details = fb_integer(quant, QUANT_DETAILS_TYPE, DT_U8, 0);
    if (details != 0 && (details != DETAILS_BLOCKWISE || r->is_circle))
        t->lack = "custom quantization";
    if (r->is_circle && fb_integer(table, CIRCLE_TENSOR_COMPRESSION, DT_I8, 0))
        t->lack = "compressed storage";
    return t->tensor.name && read_sizes(r, fb_list(table, TENSOR_SHAPE, 4), t) &&
           (t->lack || read_quantization(r, quant, &t->tensor)) && read_values(r, table, t) &&
           (t->tensor.data || t->is_variable || signature.count == 0 ||
            read_sizes(r, signature, t));
}

/* The blocks lie along the last axis. No kernel reads their zero points. */
bool read_block_scales(tflite_reader *r, fb_table table, const graph *g, graph_tensor *t)
{
    const fb_table quant = fb_child(table, TENSOR_QUANTIZATION);
    if (t->lack || fb_integer(quant, QUANT_DETAILS_TYPE, DT_U8, 0) != DETAILS_BLOCKWISE)
        return true;
    const fb_table blocks = fb_child(quant, QUANT_DETAILS);
    const size_t index = (size_t)fb_integer(blocks, BLOCKS_SCALES, DT_I32, 0);
    const tensor *source = index < g->tensor_count ? &g->tensors[index].tensor : NULL;
    const shape *whole = &t->tensor.shape;
    quantization q = {.axis = whole->rank - 1,
                      .block_size = fb_integer(blocks, BLOCKS_SIZE, DT_I32, 0)};
    if (t->tensor.data && whole->rank > 0 && q.block_size > 0) {
        const shape layout = quantization_shape(&q, whole);
        q.count = shape_count(&layout);
    }
    if (q.count == 0 || !source || !source->data || source->dtype != DT_F16 ||
        tensor_count(source) != q.count)
        return fail_model(r->ctx, "%s is quantized in blocks, but has no FP16 scale for each",
                          quoted(t->tensor.name).text);
    double *scales = ctx_alloc(r->ctx, q.count, sizeof *scales);
    for (size_t i = 0; scales && i < q.count; i++)
        scales[i] = tensor_real(source, i);
    q.scales = scales;
    q.zero_points = ctx_zeroed(r->ctx, q.count, sizeof *q.zero_points);
    t->tensor.quant = q;
    return q.scales && q.zero_points;
}

void note_unstated_rank(const tflite_reader *r, fb_table table, graph_tensor *input)
{
    input->takes_any_rank = !r->is_circle && input->tensor.shape.rank == 0 &&
                            !fb_integer(table, TENSOR_HAS_RANK, DT_BOOL, 0);
    /* Converters that write no signatures are older than the field, and most likely mean a scalar.
     */
    if (input->takes_any_rank && r->signatures.count > 0)
        input->tensor.shape.rank = RANK_UNKNOWN;
}
