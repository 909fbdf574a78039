#include <inttypes.h>

#include "ops/dialects/microsoft/shared/packed_weights.h"
#include "ops/families/lanes.h"
#include "ops/kernels/nan.h"

enum { DATA, INDICES, SCALES, ZERO_POINTS };

typedef struct {
    int64_t gather_axis, quantize_axis, block_size, bits;
} attrs;

typedef struct {
    int gather_axis;
    shape codes; /* of the data, with its bytes unpacked */
    quantization blocks;
} layout;

/* How many codes an element of the data, or of the zero points, holds. */
static int64_t codes_per_element(const attrs *a, dtype type)
{
    return type == DT_U8 ? 8 / a->bits : 1;
}

/* The data's rank is known. */
static bool read_layout(op_ctx *ctx, const op_node *node, layout *l)
{
    const attrs *a = node->attrs;
    const tensor *data = &node->in[DATA];
    const int_argument gather = argument_named(node, "gather_axis"),
                       quantize = argument_named(node, "quantize_axis");
    *l = (layout){.codes = data->shape, .blocks.block_size = a->block_size};
    if (!resolve_axis(ctx, &gather, 0, data->shape.rank, &l->gather_axis) ||
        !resolve_axis(ctx, &quantize, 0, data->shape.rank, &l->blocks.axis))
        return false;
    if (data->dtype == DT_U8 &&
        (l->gather_axis != 0 || l->blocks.axis != data->shape.rank - 1 || data->shape.rank == 1))
        return fail_attribute(ctx, "gather_axis",
                              "UINT8 data are gathered on axis 0, and quantized on another, the "
                              "last; give those axes");
    int64_t *length = &l->codes.dims[l->blocks.axis];
    *length = size_product(*length, codes_per_element(a, data->dtype));
    return true;
}

static bool check_parameters(op_ctx *ctx, const op_node *node, const layout *l)
{
    if (!shape_is_known(&l->codes))
        return true;
    const shape scales = quantization_shape(&l->blocks, &l->codes);
    shape zero_points = scales;
    zero_points.dims[l->blocks.axis] =
        (int64_t)parts_of((size_t)scales.dims[l->blocks.axis],
                          (size_t)codes_per_element(node->attrs, node->in[DATA].dtype));
    return require_shaped(ctx, &node->in[SCALES], scales, "one for each block") &&
           require_shaped(ctx, &node->in[ZERO_POINTS], zero_points,
                          "one for each block, packed as the data");
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    const tensor *data = &node->in[DATA];
    const shape *indices = &node->in[INDICES].shape;
    if (data->dtype == DT_U8 && a->bits != 2 && a->bits != 4 && a->bits != 8)
        return fail_attribute(ctx, "bits", "bits is %" PRId64 "; give 2, 4 or 8", a->bits);
    if (dtype_is_float(data->dtype) && tensor_is_present(&node->in[ZERO_POINTS]))
        return fail(ctx, ERR_INPUT_COUNT, "/inputs", "%s data have no zero points; leave them out",
                    dtype_name(data->dtype));
    if (data->shape.rank == RANK_UNKNOWN || indices->rank == RANK_UNKNOWN)
        return true;
    layout l;
    shape *out = &node->out[0].shape;
    if (!read_layout(ctx, node, &l) || !check_parameters(ctx, node, &l) ||
        !shape_of_rank(ctx, node->out, l.codes.rank + indices->rank - 1, out))
        return false;
    for (int i = 0; i < out->rank; i++)
        out->dims[i] = i < l.gather_axis                   ? l.codes.dims[i]
                       : i < l.gather_axis + indices->rank ? indices->dims[i - l.gather_axis]
                                                           : l.codes.dims[i - indices->rank + 1];
    return true;
}

/* The flat index among the codes of the one that gives element `index` of the output. */
static size_t source_of(const op_node *node, const layout *l, size_t index)
{
    const size_t inner = shape_product(&l->codes, l->gather_axis + 1, l->codes.rank);
    const size_t count = tensor_count(&node->in[INDICES]);
    const int64_t size = l->codes.dims[l->gather_axis],
                  place = tensor_integer(&node->in[INDICES], index / inner % count);
    return (index / inner / count * (size_t)size + (size_t)(place < 0 ? place + size : place)) *
               inner +
           index % inner;
}

static float code_at(const op_node *node, size_t source)
{
    const tensor *data = &node->in[DATA];
    return data->dtype == DT_U8 ? (float)packed_number(data->data, source,
                                                       (size_t)((const attrs *)node->attrs)->bits)
                                : (float)tensor_real(data, source);
}

static float zero_point_at(const op_node *node, size_t block)
{
    const tensor *zero_points = &node->in[ZERO_POINTS];
    const size_t bits = (size_t)((const attrs *)node->attrs)->bits;
    if (node->in[DATA].dtype != DT_U8)
        return tensor_is_present(zero_points) ? (float)tensor_real(zero_points, block) : 0;
    if (!tensor_is_present(zero_points))
        return (float)(1 << (bits - 1));
    /* Each row starts in a byte of its own. */
    const size_t blocks = (size_t)size_of_last(&node->in[SCALES]);
    const uint8_t *row =
        (const uint8_t *)zero_points->data + block / blocks * (size_t)size_of_last(zero_points);
    return (float)packed_number(row, block % blocks, bits);
}

/* How many elements of the output, from the one that `source` gives, have that one's scale and the
 * codes that follow its own. */
static size_t run_length(const layout *l, size_t source)
{
    const int last = l->codes.rank - 1;
    if (l->blocks.axis != last || l->gather_axis == last)
        return 1;
    const size_t length = (size_t)l->codes.dims[last], size = (size_t)l->blocks.block_size;
    return smaller(size - source % length % size, length - source % length);
}

typedef struct {
    const op_node *node;
    const layout *layout;
    float *out;
} job;

static void gather(void *state, size_t begin, size_t end, size_t worker)
{
    const job *j = state;
    while (begin < end) {
        size_t source = source_of(j->node, j->layout, begin);
        const size_t block = quantization_source(&j->layout->blocks, &j->layout->codes, source);
        const float scale = (float)tensor_real(&j->node->in[SCALES], block),
                    zero_point = zero_point_at(j->node, block);
        for (size_t stop = smaller(end, begin + run_length(j->layout, source)); begin < stop;
             begin++, source++)
            j->out[begin] = settled_f32((code_at(j->node, source) - zero_point) * scale);
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    enum { WORK_PER_ELEMENT = 16 };
    const layout *l = state;
    const int64_t size = l->codes.dims[l->gather_axis];
    job j = {node, l, lane_output(ctx, node->out, DT_F32)};
    return j.out && require_integers_within(ctx, &node->in[INDICES], -size, size - 1) &&
           parallel_for(ctx, tensor_count(node->out), WORK_PER_ELEMENT, gather, &j) &&
           lane_store(ctx, node->out, DT_F32, j.out);
}

static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const layout *l = state;
    const int64_t size = l->codes.dims[l->gather_axis];
    if (!require_integers_within(trace->ctx, &node->in[INDICES], -size, size - 1))
        return;
    const size_t source = source_of(node, l, index),
                 block = quantization_source(&l->blocks, &l->codes, source);
    const float code = code_at(node, source), zero_point = zero_point_at(node, block);
    trace_f32(trace, "code", code, "number %zu of the data's codes", source);
    trace_f32(trace, "zero_point", zero_point, "of block %zu", block);
    trace_element(trace, &node->in[SCALES], block);
    _Alignas(float) char result[sizeof(float)];
    element_set_real(node->out->dtype, result, 0,
                     (code - zero_point) * (float)tensor_real(&node->in[SCALES], block));
    trace_record(trace, "output", false, node->out->dtype, result,
                 "(code - zero_point) * scale, in FP32");
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    layout *l = ctx_alloc(ctx, 1, sizeof *l);
    *plan = (op_plan){l, execute, trace_one};
    return l && read_layout(ctx, node, l);
}

static void propose(op_draft *draft)
{
    tensor *in = draft->in;
    shape codes = draft_shape(draft, 2, 3);
    const bool is_packed = in[DATA].dtype == DT_U8;
    const int gather_axis = is_packed ? 0 : (int)rng_between(draft->rng, 0, codes.rank - 1);
    quantization blocks = {.axis = is_packed ? codes.rank - 1
                                             : (int)rng_between(draft->rng, 0, codes.rank - 1)};
    draft_set_int(draft, "gather_axis", gather_axis);
    draft_set_int(draft, "quantize_axis", blocks.axis);
    if (!is_packed)
        draft_unset(draft, "bits");
    if (dtype_is_float(in[DATA].dtype))
        draft_omit(&in[ZERO_POINTS]);
    const attrs *a = draft_attrs(draft);
    if (!a)
        return;
    const int64_t per_element = codes_per_element(a, in[DATA].dtype);
    codes.dims[blocks.axis] = draft->is_example ? 2 : rng_between(draft->rng, 1, draft->max_size);
    in[DATA].shape = codes;
    codes.dims[blocks.axis] *= per_element;
    blocks.block_size = a->block_size;
    shape scales = quantization_shape(&blocks, &codes);
    draft_input(draft, SCALES, scales, -1, 1);
    scales.dims[blocks.axis] = (scales.dims[blocks.axis] + per_element - 1) / per_element;
    in[ZERO_POINTS].shape = scales;
    const double size = (double)codes.dims[gather_axis];
    draft_input(draft, INDICES,
                (shape){(int)rng_between(draft->rng, 1, 2), {draft_small_size(draft, 3), 2}}, -size,
                size - 1);
}

const op_def microsoft_gather_block_quantized[] = {
    {
        .name = "GatherBlockQuantized",
        .summary = "Gather from data that are quantized in blocks, dequantized.",
        .notes = "An element is (code - zero point) * scale, in FP32. UINT8 data hold several "
                 "codes in a byte, "
                 "from the low bits up, and their zero point is the middle code if it is left out; "
                 "any other's is 0.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "gather_block_quantized",
        .inputs = PORTS({"data"}, {"indices", TYPE_U}, {"scales", TYPE_V},
                        {"zero_points", TYPE_T, PORT_OPTIONAL}),
        .outputs = PORTS({"output", TYPE_V}),
        .types = {[TYPE_T] = {ON_U8 | DT_BIT(DT_I4) | DT_BIT(DT_U4) | DT_BIT(DT_F8E4M3FN) |
                              DT_BIT(DT_F8E4M3FNUZ) | DT_BIT(DT_F8E5M2) | DT_BIT(DT_F8E5M2FNUZ) |
                              DT_BIT(DT_F4E2M1)},
                  [TYPE_U] = {ON_I32 | ON_I64},
                  [TYPE_V] = {ON_F32 | ON_F16}},
        .attrs =
            ATTRS(attrs,
                  {ATTR(attrs, gather_axis, ATTR_INT), .fallback = "0",
                   .doc = "The axis that indices runs along."},
                  {ATTR(attrs, quantize_axis, ATTR_INT), .fallback = "1",
                   .doc = "The axis along which the blocks run."},
                  {ATTR(attrs, block_size, ATTR_INT), .fallback = "128", .min = 1, .max = INT32_MAX,
                   .samples = "16|16|32", .doc = "How many codes share a scale."},
                  {ATTR(attrs, bits, ATTR_INT), .fallback = "4", .min = 2, .max = 8,
                   .samples = "4|8|2", .doc = "Of a code in UINT8 data."}),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
