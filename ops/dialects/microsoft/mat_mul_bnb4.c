#include "ops/dialects/microsoft/shared/packed_weights.h"

enum { A, B, ABSMAX };
enum { FP4, NF4 };

typedef struct {
    packed_sizes sizes;
    int64_t quant_type;
    bool training_mode, transB;
} attrs;

/* What the codes stand for in bitsandbytes. */
static const float levels[][16] = {
    [FP4] = {0, 5.208333333e-03f, 0.66666667f, 1, 0.33333333f, 0.5f, 0.16666667f, 0.25f, -0.0f,
             -5.208333333e-03f, -0.66666667f, -1, -0.33333333f, -0.5f, -0.16666667f, -0.25f},
    [NF4] = {-1, -0.6961928009986877f, -0.5250730514526367f, -0.39491748809814453f,
             -0.28444138169288635f, -0.18477343022823334f, -0.09105003625154495f, 0,
             0.07958029955625534f, 0.16093020141124725f, 0.24611230194568634f, 0.33791524171829224f,
             0.44070982933044434f, 0.5626170039176941f, 0.7229568362236023f, 1},
};

static size_t weight_count(const packed_sizes *s)
{
    return (size_t)s->N * (size_t)s->K;
}

static bool require_count_of(op_ctx *ctx, const tensor *t, size_t count, const char *reason)
{
    return !shape_is_known(&t->shape) || tensor_count(t) == count ||
           fail_shape(ctx, t, "%s has %zu values; give %zu, %s", t->name, tensor_count(t), count,
                      reason);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    const size_t count = weight_count(&a->sizes);
    return refuse_if_used(ctx, !a->transB, "/attributes", "transB=0") &&
           infer_packed_product(ctx, node) &&
           require_count_of(ctx, &node->in[B], parts_of(count, 2),
                            "one for two of the N * K weights") &&
           require_count_of(ctx, &node->in[ABSMAX], parts_of(count, (size_t)a->sizes.block_size),
                            "one for each block");
}

static void unpack_blocks(void *state, size_t begin, size_t end, size_t worker)
{
    const op_node *node = state;
    const attrs *a = node->attrs;
    const uint8_t *codes = node->in[B].data;
    float *weights = node->out->data;
    const size_t size = (size_t)a->sizes.block_size, count = weight_count(&a->sizes);
    for (size_t block = begin; block < end; block++) {
        float values[16];
        const float absmax = (float)tensor_real(&node->in[ABSMAX], block);
        for (size_t code = 0; code < COUNT_OF(values); code++)
            values[code] = levels[a->quant_type][code] * absmax;
        const size_t stop = smaller((block + 1) * size, count);
        /* The first of two weights has the high bits. */
        for (size_t i = block * size; i + 1 < stop; i += 2) {
            weights[i] = values[codes[i / 2] >> 4];
            weights[i + 1] = values[codes[i / 2] & 15];
        }
        if (stop % 2 == 1)
            weights[stop - 1] = values[codes[stop / 2] >> 4];
    }
}

static bool unpack(op_ctx *ctx, const op_node *node, const void *unused)
{
    const size_t size = (size_t)((const attrs *)node->attrs)->sizes.block_size;
    return parallel_for(ctx, tensor_count(&node->in[ABSMAX]), size, unpack_blocks, (void *)node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    pipeline p;
    pipeline_start(&p, ctx, node);
    return finish_packed_product(&p, plan, pipeline_cast(&p, A, DT_F32), NO_VALUE, unpack);
}

static void propose(op_draft *draft)
{
    packed_sizes s;
    if (!draft_packed_product(draft, &s))
        return;
    draft_input(draft, B, SHAPE_OF((int64_t)parts_of(weight_count(&s), 2)), 0, UINT8_MAX);
    draft_input(draft, ABSMAX, SHAPE_OF((int64_t)parts_of(weight_count(&s), (size_t)s.block_size)),
                0.25, 2);
}

const op_def microsoft_mat_mul_bnb4[] = {
    {
        .name = "MatMulBnb4",
        .summary = "The product of A and weights in one of bitsandbytes' 4-bit float formats.",
        .notes = "A weight is its code's level times its block's absmax, in FP32. Blocks run on "
                 "across rows. " SUM_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "matmul_bnb4",
        .inputs =
            PORTS({"A"},
                  {"B", TYPE_U,
                   .doc = "[N, K] codes, flat, two to a byte with the first in the high bits"},
                  {"absmax"}),
        .outputs = PORTS({"Y"}),
        .types = {[TYPE_T] = {ON_F32 | ON_F16}, [TYPE_U] = {ON_U8}},
        .attrs = ATTRS(attrs, PACKED_SIZE_ATTRS,
                       {ATTR(attrs, quant_type, ATTR_INT), .max = NF4, .samples = "1|0",
                        .doc = "0 for FP4, 1 for NF4."},
                       {ATTR(attrs, training_mode, ATTR_BOOL), .fallback = "0", .samples = "0",
                        .doc = "It changes nothing here."},
                       {ATTR(attrs, transB, ATTR_BOOL), .fallback = "1", .samples = "1",
                        .doc = "Only 1: the other form is for training."}),
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
