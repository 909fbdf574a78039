#include <inttypes.h>
#include <string.h>

#include "ops/dialects/tflite/shared/layer.h"
#include "ops/families/strided.h"
#include "ops/kernels/estimate.h"

static bool dequantizes(const op_node *node)
{
    return node->out[0].dtype != node->in[1].dtype;
}

static bool check_table(op_ctx *ctx, const op_node *node)
{
    const tensor *table = &node->in[1];
    const quantization *q = &table->quant;
    if (table->shape.rank != RANK_UNKNOWN && table->shape.rank < 2)
        return fail_shape(ctx, table, "value has rank %d; give 2 or more", table->shape.rank);
    if (q->block_size > 0 &&
        (dtype_bits(table->dtype) >= 8 || q->axis != 1 || table->shape.rank > 2))
        return fail_quantization(ctx, table,
                                 "value is quantized in blocks, which suits only the "
                                 "rows of an INT4 or INT2 matrix; give one scale for each row");
    if (q->count > 1 && q->block_size == 0 && (q->axis != 0 || !dequantizes(node)))
        return fail_quantization(ctx, table,
                                 "value has %zu scales along axis %d; give 1, or one "
                                 "for each row and an FP32 output",
                                 q->count, q->axis);
    return !dequantizes(node) || require_symmetric_filter(ctx, table);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *lookup = &node->in[0], *table = &node->in[1];
    tensor *out = &node->out[0];
    const bool is_real = node->declared_output == DT_F32 || dtype_bits(table->dtype) < 8;
    out->dtype = is_real ? DT_F32 : table->dtype;
    if (!dequantizes(node) && !tensor_is_quantized(out))
        out->quant = table->quant;
    out->shape = table->shape;
    if (!require_layout(ctx, lookup, 1, "a list of rows") || !check_table(ctx, node))
        return false;
    out->shape.dims[0] = size_on(lookup, 0);
    return true;
}

static size_t row_length(const op_node *node)
{
    return shape_product(&node->in[1].shape, 1, node->in[1].shape.rank);
}

/* UINT8 is read as INT8, as under dynamic range. */
static void dequantize_row(isa set, const tensor *table, size_t first, size_t length, float *out)
{
    const int8_t *codes = (const int8_t *)table->data + first;
    const size_t run = table->quant.block_size > 0 ? (size_t)table->quant.block_size : length;
    for (size_t start = 0; start < length; start += run) {
        const float scale =
            channel_scale(table, quantization_source(&table->quant, &table->shape, first + start));
        KERNEL(set, dequantize_centred)
            ->on[DT_I8](&(row){smaller(run, length - start),
                               {codes + start},
                               out + start,
                               &(dequantize_args){scale}});
    }
}

typedef struct {
    const op_node *node;
    isa set;
} lookup_job;

static void copy_rows(void *state, size_t begin, size_t end, size_t worker)
{
    const lookup_job *job = state;
    const op_node *node = job->node;
    const tensor *table = &node->in[1];
    const int32_t *rows = node->in[0].data;
    const size_t length = row_length(node), bytes = length * dtype_size(table->dtype);
    for (size_t i = begin; i < end; i++) {
        if (dequantizes(node))
            dequantize_row(job->set, table, (size_t)rows[i] * length, length,
                           (float *)node->out[0].data + i * length);
        else
            memcpy((char *)node->out[0].data + i * bytes,
                   (const char *)table->data + (size_t)rows[i] * bytes, bytes);
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *lookup = &node->in[0];
    const int32_t *rows = lookup->data;
    const int64_t row_count = node->in[1].shape.dims[0];
    const size_t count = tensor_count(lookup);
    for (size_t i = 0; i < count; i++)
        if (rows[i] < 0 || rows[i] >= row_count)
            return fail_data(ctx, lookup,
                             "lookup has %d at index %zu, but value has %" PRId64
                             " rows; give 0 or more, and less than that",
                             rows[i], i, row_count);
    return parallel_for(ctx, count, row_length(node), copy_rows, &(lookup_job){node, ctx->isa});
}

static void trace_lookup(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const tensor *table = &node->in[1];
    const size_t length = row_length(node);
    const size_t source =
        (size_t)tensor_integer(node->in, index / length) * length + index % length;
    if (source >= tensor_count(table))
        return;
    if (!dequantizes(node)) {
        trace_copy(trace, table, source);
        return;
    }
    float real;
    dequantize_row(trace->ctx->isa, table, source, 1, &real);
    trace_element(trace, table, source);
    trace_f32(trace, "output", real, "that code, as INT8, times its scale");
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){NULL, execute, trace_lookup};
    return !dequantizes(node) || tensor_is_quantized(&node->in[1]) ||
           fail_quantization(ctx, &node->in[1],
                             "value becomes FP32, so it needs a scale; give one");
}

static void propose(op_draft *draft)
{
    static const dtype types[] = {DT_F32, DT_I8, DT_I8, DT_I8, DT_U8, DT_I4, DT_I2};
    tensor *table = &draft->in[1];
    const dtype type =
        types[draft->is_example ? 0 : rng_between(draft->rng, 0, COUNT_OF(types) - 1)];
    *table = (tensor){.dtype = type, .shape = draft_shape(draft, 2, 4)};
    const bool is_real = dtype_bits(type) < 8 || !rng_one_in(draft->rng, 3);
    /* The kernel finds a row of packed codes only if it starts at a whole byte. */
    if (dtype_bits(type) < 8)
        table->shape.dims[1] *= 8 / dtype_bits(type);
    if (type != DT_F32)
        draft_hybrid_weights(draft, table, is_real && rng_one_in(draft->rng, 2) ? 0 : -1);
    draft->in[0] = (tensor){.dtype = DT_I32, .shape = {1, {draft_size(draft)}}};
    draft_values(draft, &draft->in[0], 0, (double)table->shape.dims[0] - 1);
    draft->out[0] = (tensor){.dtype = is_real ? DT_F32 : type};
}

const op_def tflite_embedding_lookup[] = {
    {
        .name = "EMBEDDING_LOOKUP",
        .summary = "Takes rows of a table by their indexes.",
        .notes = "Declare an FP32 output to have integer rows multiplied by their scales; INT4 "
                 "always is. Only LiteRT takes INT2.",
        .verified = TFLITE_RUN,
        .meaning = "embedding_lookup",
        .inputs = PORTS({"lookup", TYPE_T, .doc = "The rows to take."},
                        {"value", TYPE_U, PORT_PER_CHANNEL | PORT_BLOCKED,
                         "The table; its first axis counts rows."}),
        .outputs = PORTS({"output", TYPE_V}),
        .types = {[TYPE_T] = {.accepted = ON_I32},
                  [TYPE_U] = {.accepted = ON_F32 | TFLITE_BYTES | INT4_WEIGHTS,
                              .may_be_quantized = TFLITE_BYTES | INT4_WEIGHTS | INT2_WEIGHTS},
                  [TYPE_V] = {.accepted = ON_F32 | TFLITE_BYTES, .may_be_quantized = TFLITE_BYTES}},
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
