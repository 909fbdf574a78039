#include <inttypes.h>
#include <math.h>

#include "ops/dialects/tflite/shared/normalization.h"
#include "ops/kernels/ordered_lines.h"
#include "ops/quant/gemmlowp.h"

enum { OUTPUT_BITS = 7, SQUARED_TOGETHER = 8 };

static const float shortest = 1e-6f;

bool infer_with_fixed_output(op_ctx *ctx, op_node *node, double scale, int64_t zero_point)
{
    tensor *out = &node->out[0];
    if (!require_rank_between(ctx, &node->in[0], 1, MAX_RANK) || !infer_like_input(ctx, node))
        return false;
    if (dtype_is_float(out->dtype))
        return true;
    if (tensor_is_quantized(out))
        return (tensor_scale(out) == scale && tensor_zero_point(out) == zero_point) ||
               fail_quantization(ctx, out,
                                 "%s has scale %g and zero_point %d, but the kernel has no choice; "
                                 "give %g and %" PRId64,
                                 out->name, tensor_scale(out), tensor_zero_point(out), scale,
                                 zero_point);
    out->quant = (quantization){.count = 1,
                                .scales = ctx_copy(ctx, &scale, sizeof scale),
                                .zero_points = ctx_copy(ctx, &zero_point, sizeof zero_point)};
    return out->quant.scales && out->quant.zero_points;
}

bool tflite_infer_l2_normalization(op_ctx *ctx, op_node *node)
{
    return infer_with_fixed_output(ctx, node, 1.0 / (1 << OUTPUT_BITS),
                                   node->in[0].dtype == DT_U8 ? 128 : 0);
}

static void normalize_floats(const line *l)
{
    const float *in = l->in;
    float *out = l->out, sum = 0;
    /* A compiler that fuses squares whole blocks as vectors, and fuses only in the rest. */
    const size_t in_blocks = l->length - l->length % SQUARED_TOGETHER;
    for (size_t i = 0; line_has(l, i); i++)
        sum = i < in_blocks ? sum + in[i] * in[i]
                            : arithmetic_multiply_add(&l->node->arithmetic, in[i], in[i], sum);
    const float root = sqrtf(sum), length = root < shortest ? shortest : root;
    trace_f32(l->trace, "sum", sum, "of the row's squares, in order");
    trace_f32(l->trace, "length", length, "its square root, or 1e-6 if that is more");
    for (size_t i = 0; line_has(l, i); i++)
        out[i] = in[i] / length;
}

static void normalize_many(const line *l, size_t count)
{
    KERNEL(l->pace->ctx->isa, ordered_lines)
        ->normalize((float_lines){count, l->length, 1, l->in, l->out}, shortest);
}

/* 1 / sqrt(sum) is the Q0 result times 2^-shift. */
static int32_t inverse_root(int64_t sum, int *shift)
{
    int quarterings = 0;
    for (; sum >= 1 << 29; sum /= 4)
        quarterings++;
    const int32_t root = fixed_inverse_sqrt(sum > 0 ? (int32_t)sum : 1, shift);
    *shift += quarterings;
    return root;
}

static void normalize_codes(const line *l)
{
    const int32_t *in = l->in, zero_point = tensor_zero_point(&l->node->in[0]);
    const code_range range = output_range(l->node);
    int32_t *out = l->out;
    int64_t sum = 0;
    for (size_t i = 0; line_has(l, i); i++)
        sum += (int64_t)(in[i] - zero_point) * (in[i] - zero_point);
    trace_integer(l->trace, "sum", sum, "of the squares of the row's centred codes");
    int shift;
    const int32_t root = inverse_root(sum, &shift);
    /* UINT8 is multiplied by 128 first, and INT8 is shifted less. */
    const int early = range.dtype == DT_U8 ? OUTPUT_BITS : 0;
    const rescaler ratio =
        rescaler_from(&l->node->arithmetic, ROUND_DOUBLE, root, OUTPUT_BITS - early - shift);
    for (size_t i = 0; line_has(l, i); i++) {
        op_trace *trace = trace_at(l, i);
        const int32_t centred = code_centred(in[i], zero_point, "input", trace);
        out[i] = code_from(&range, rescale(&ratio, centred * (1 << early), "input", trace), trace);
    }
}

bool tflite_prepare_l2_normalization(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const bool fuses = arithmetic_base(&node->arithmetic)->fuses_multiply_add;
    if (node->in[0].dtype == DT_F32)
        return lines_plan(ctx, plan,
                          &(line_spec){last_axis(node), .lane = DT_F32, normalize_floats,
                                       .run_many = fuses ? NULL : normalize_many});
    return lines_plan(ctx, plan, &(line_spec){last_axis(node), .lane = DT_I32, normalize_codes});
}

const op_def tflite_l2_normalization[] = {
    {
        .name = "L2_NORMALIZATION",
        .summary = "Divides each row of the last axis by its Euclidean length.",
        .notes = "Floats are summed in FP32, in order, and the length is at least 1e-6. Codes "
                 "take five Newton steps in fixed point. Their output has scale 1/128, and zero "
                 "point 0 for INT8 or 128 for UINT8.",
        .verified = TFLITE_RUN,
        .meaning = "l2_normalization",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_BYTES, .quantized = TFLITE_BYTES},
        .attrs = ATTRS(fused_attrs, {ATTR(fused_attrs, fused_activation_function, ATTR_ENUM),
                                     .names = NAMES("NONE"), .fallback = "NONE",
                                     .doc = "The kernel has no other."}),
        .rescales = true,
        .infer = tflite_infer_l2_normalization,
        .prepare = tflite_prepare_l2_normalization,
    },
    {0},
};
