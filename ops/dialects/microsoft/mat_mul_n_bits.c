#include <inttypes.h>

#include "ops/dialects/microsoft/shared/code_panels.h"
#include "ops/kernels/block_codes.h"

enum { A, B, SCALES, ZERO_POINTS, GROUPS, BIAS };
enum { BYTE_ACCURACY = 4 };

typedef struct {
    packed_sizes sizes;
    int64_t bits, accuracy_level, weight_prepacked;
} attrs;

static int64_t block_count(const packed_sizes *s)
{
    return (s->K + s->block_size - 1) / s->block_size;
}

/* Of one row of the zero points, which are packed as the weights are unless they are floats. */
static int64_t zero_point_columns(const attrs *a, dtype type)
{
    return type == DT_U8 ? (block_count(&a->sizes) * a->bits + 7) / 8 : block_count(&a->sizes);
}

static bool require_rows_or_list(op_ctx *ctx, const tensor *t, int64_t rows, int64_t columns,
                                 const char *axes)
{
    return require_shaped(
        ctx, t, t->shape.rank == 1 ? SHAPE_OF(rows * columns) : SHAPE_OF(rows, columns), axes);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    const packed_sizes *s = &a->sizes;
    const tensor *in = node->in, *zero_points = &in[ZERO_POINTS];
    if (a->bits != 2 && a->bits != 4 && a->bits != 8)
        return fail_attribute(ctx, "bits", "bits is %" PRId64 "; give 2, 4 or 8", a->bits);
    if (tensor_is_present(zero_points) && zero_points->dtype != DT_U8 &&
        zero_points->dtype != in[A].dtype)
        return fail_datatype(ctx, zero_points, "zero_points is %s; give UINT8, or A's datatype",
                             dtype_name(zero_points->dtype));
    const int64_t blocks = block_count(s), padded = blocks * s->block_size;
    return refuse_if_used(ctx, a->weight_prepacked != 0, "/attributes", "weight_prepacked") &&
           infer_packed_product(ctx, node) &&
           require_shaped(ctx, &in[B], SHAPE_OF(s->N, blocks, s->block_size * a->bits / 8),
                          "[N, blocks, bytes in a block]") &&
           require_rows_or_list(ctx, &in[SCALES], s->N, blocks, "[N, blocks], or that flat") &&
           require_rows_or_list(ctx, zero_points, s->N, zero_point_columns(a, zero_points->dtype),
                                "[N, blocks], packed if UINT8, or that flat") &&
           require_shaped(ctx, &in[GROUPS],
                          SHAPE_OF(in[GROUPS].shape.dims[0] == padded ? padded : s->K), "[K]") &&
           require_shaped(ctx, &in[BIAS], SHAPE_OF(s->N), "[N]");
}

static float zero_point_of(const op_node *node, size_t row, size_t block)
{
    const attrs *a = node->attrs;
    const tensor *t = &node->in[ZERO_POINTS];
    if (!tensor_is_present(t))
        return (float)(1 << (a->bits - 1));
    const size_t first = row * (size_t)zero_point_columns(a, t->dtype);
    return t->dtype == DT_U8
               ? (float)packed_number((const uint8_t *)t->data + first, block, (size_t)a->bits)
               : (float)tensor_real(t, first + block);
}

static block_coding coding_of(const op_node *node, size_t row, size_t block)
{
    const size_t blocks = (size_t)block_count(node->attrs);
    return (block_coding){zero_point_of(node, row, block),
                          (float)tensor_real(&node->in[SCALES], row * blocks + block)};
}

typedef struct {
    const op_node *node;
    const block_code_kernels *kernels;
} job;

static void unpack_rows(void *state, size_t begin, size_t end, size_t worker)
{
    const job *j = state;
    const attrs *a = j->node->attrs;
    const tensor *in = j->node->in;
    const size_t depth = (size_t)a->sizes.K, size = (size_t)a->sizes.block_size;
    const size_t blocks = (size_t)block_count(&a->sizes), bits = (size_t)a->bits;
    const bool has_groups = tensor_is_present(&in[GROUPS]);
    for (size_t row = begin; row < end; row++) {
        const uint8_t *codes = (const uint8_t *)in[B].data + row * blocks * size * bits / 8;
        float *weights = (float *)j->node->out->data + row * depth;
        for (size_t k = 0; k < depth; k += has_groups ? 1 : size) {
            const size_t block = has_groups ? (size_t)tensor_integer(&in[GROUPS], k) : k / size;
            const block_coding c = coding_of(j->node, row, block);
            if (has_groups)
                weights[k] = ((float)packed_number(codes, k, bits) - c.zero_point) * c.scale;
            else
                j->kernels->dequantize(codes + k * bits / 8, bits, smaller(size, depth - k),
                                       c.zero_point, c.scale, weights + k);
        }
    }
}

static bool unpack(op_ctx *ctx, const op_node *node, const void *unused)
{
    const packed_sizes *s = node->attrs;
    return require_integers_within(ctx, &node->in[GROUPS], 0, block_count(s) - 1) &&
           parallel_for(ctx, (size_t)s->N, (size_t)s->K, unpack_rows,
                        &(job){node, KERNEL(ctx->isa, block_codes)});
}

static void round_rows(void *state, size_t begin, size_t end, size_t worker)
{
    const job *j = state;
    const packed_sizes *s = j->node->attrs;
    const size_t depth = (size_t)s->K, size = (size_t)s->block_size;
    for (size_t row = begin; row < end; row++)
        for (size_t k = 0; k < depth; k += size)
            j->kernels->round_to_bytes((const float *)j->node->in->data + row * depth + k,
                                       smaller(size, depth - k),
                                       (float *)j->node->out->data + row * depth + k);
}

static bool round_input(op_ctx *ctx, const op_node *node, const void *unused)
{
    const size_t depth = (size_t)((const packed_sizes *)node->attrs)->K;
    return parallel_for(ctx, tensor_count(node->in) / depth, depth, round_rows,
                        &(job){node, KERNEL(ctx->isa, block_codes)});
}

/* Where onnxruntime has no kernel on bytes, it computes in FP32 whatever accuracy_level says. */
static bool quantizes_input(const op_node *node)
{
    const attrs *a = node->attrs;
    const tensor *zero_points = &node->in[ZERO_POINTS];
    const int64_t size = a->sizes.block_size;
    const bool has_kernel = a->bits == 2 ? size >= 32 && size <= 128 : size <= 256;
    return a->accuracy_level == BYTE_ACCURACY && has_kernel &&
           !tensor_is_present(&node->in[GROUPS]) &&
           (!tensor_is_present(zero_points) || zero_points->dtype == DT_U8);
}

/* A, as the product takes it. */
static pipe_value start_with_input(pipeline *p, op_ctx *ctx, const op_node *node)
{
    pipeline_start(p, ctx, node);
    const pipe_value a = pipeline_cast(p, A, DT_F32);
    if (!quantizes_input(node))
        return a;
    const pipe_value rounded = pipeline_scratch(p, "rounded_A", DT_F32, node->in[A].shape);
    stage *s = pipeline_add(p, "A in whole steps", VALUES(a), VALUES(rounded));
    if (s)
        s->plan.execute = round_input;
    return rounded;
}

/* Another arithmetic may sum in another order, which only a contraction follows. */
static bool suits_panels(const op_node *node)
{
    const tensor *in = node->in;
    return in[B].data && in[SCALES].data &&
           (in[ZERO_POINTS].data || !tensor_is_present(&in[ZERO_POINTS])) &&
           !tensor_is_present(&in[GROUPS]) && arithmetic_is_reference(&node->arithmetic);
}

static bool panel_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    pipeline p;
    const pipe_value input = start_with_input(&p, ctx, node),
                     bias = pipeline_cast(&p, BIAS, DT_F32);
    const pipe_value y = pipeline_scratch(&p, "product", DT_F32, node->out[0].shape);
    stage *s = pipeline_add(&p, "the product", VALUES(input, bias), VALUES(y));
    pipeline_deliver(&p, pipeline_cast(&p, y, node->out[0].dtype), 0);
    const panel_source source = {a->sizes, (size_t)a->bits, &node->in[B], coding_of, node};
    return s && code_panels_plan(ctx, &s->plan, &source) && pipeline_finish(&p, plan);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    pipeline p;
    const pipe_value input = start_with_input(&p, ctx, node);
    op_plan faster;
    return finish_packed_product(&p, plan, input, BIAS, unpack) &&
           (!suits_panels(node) ||
            (panel_plan(ctx, node, &faster) && plan_with_shortcut(ctx, plan, &faster)));
}

static void propose(op_draft *draft)
{
    packed_sizes s;
    if (!draft_packed_product(draft, &s))
        return;
    const attrs *a = draft_attrs(draft);
    tensor *zero_points = &draft->in[ZERO_POINTS];
    if (!a || a->bits > 8)
        return;
    /* onnxruntime has groups and float zero points only for 4 bits. */
    if (tensor_is_present(zero_points))
        zero_points->dtype = a->bits == 4 && rng_one_in(draft->rng, 3) ? draft->in[A].dtype : DT_U8;
    if (a->bits != 4 || !rng_one_in(draft->rng, 4))
        draft_omit(&draft->in[GROUPS]);
    const int64_t blocks = block_count(&s);
    const double codes = ldexp(1, (int)a->bits);
    draft_input(draft, B, SHAPE_OF(s.N, blocks, s.block_size * a->bits / 8), 0, UINT8_MAX);
    draft_input(draft, SCALES,
                rng_one_in(draft->rng, 2) ? SHAPE_OF(s.N, blocks) : SHAPE_OF(s.N * blocks),
                -2 / codes, 2 / codes);
    draft_input(draft, ZERO_POINTS, SHAPE_OF(s.N, zero_point_columns(a, zero_points->dtype)), 0,
                zero_points->dtype == DT_U8 ? UINT8_MAX : codes - 1);
    draft_input(draft, GROUPS, SHAPE_OF(s.K), 0, (double)blocks - 1);
    draft_input(draft, BIAS, SHAPE_OF(s.N), -2, 2);
}

const op_def microsoft_mat_mul_n_bits[] = {
    {
        .name = "MatMulNBits",
        .summary = "The product of A and weights of 2, 4 or 8 bits that are quantized in blocks.",
        .notes = "A weight is (code - zero point) * scale, in FP32. With accuracy_level 4, each "
                 "block of A is first "
                 "rounded to INT8 by its own largest magnitude, as onnxruntime does for constant "
                 "weights. It needs "
                 "blocks of up to 256, or of 32 to 128 for 2 bits, no float zero points and no "
                 "g_idx. With g_idx, "
                 "onnxruntime on the CPU ignores UINT8 zero points; opserve does not. " SUM_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "matmul_nbits",
        .inputs = PORTS(
            {"A"}, {"B", TYPE_U, .doc = "[N, blocks, bytes in a block], from the low bits up"},
            {"scales", .doc = "[N, blocks]"},
            {"zero_points", TYPE_V, PORT_OPTIONAL,
             "[N, blocks], packed if UINT8; the middle code if left out"},
            {"g_idx", TYPE_W, PORT_OPTIONAL, "[K]: the block whose scale each column has"},
            {"bias", TYPE_T, PORT_OPTIONAL}),
        .outputs = PORTS({"Y"}),
        .types = {[TYPE_T] = {ON_F32 | ON_F16},
                  [TYPE_U] = {ON_U8},
                  [TYPE_V] = {ON_U8 | ON_F32 | ON_F16},
                  [TYPE_W] = {ON_I32}},
        .attrs = ATTRS(attrs, PACKED_SIZE_ATTRS,
                       {ATTR(attrs, bits, ATTR_INT), .fallback = "4", .min = 2, .max = 8,
                        .samples = "4|4|8|2", .doc = "Of a weight: 2, 4 or 8."},
                       {ATTR(attrs, accuracy_level, ATTR_INT), .fallback = "0",
                        .max = BYTE_ACCURACY, .samples = "0|4|4|1|2",
                        .doc = "With 4, A is quantized too. The others compute in FP32."},
                       {ATTR(attrs, weight_prepacked, ATTR_INT), .fallback = "0",
                        .doc = "Only 0: the other layouts are for GPUs."}),
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
