/* LOGISTIC and TANH on codes: one curve, as tanh(x) = 2 logistic(2x) - 1. */
#include <math.h>
#include <stdlib.h>

#include "ops/dialects/tflite/shared/tables.h"
#include "ops/quant/gemmlowp.h"

/* Near 65536 * logistic(i / 24), but no formula gives them all: they were read off the outputs of
 * TensorFlow Lite 2.19.1's INT16 TANH. */
static const uint16_t logistic_samples[256] = {
    32768, 33451, 34133, 34813, 35493, 36169, 36843, 37513, 38180, 38841, 39498, 40149, 40794,
    41432, 42064, 42688, 43304, 43912, 44511, 45102, 45683, 46255, 46817, 47369, 47911, 48443,
    48964, 49475, 49975, 50464, 50942, 51409, 51865, 52311, 52745, 53169, 53581, 53983, 54374,
    54755, 55125, 55485, 55834, 56174, 56503, 56823, 57133, 57433, 57724, 58007, 58280, 58544,
    58800, 59048, 59288, 59519, 59743, 59959, 60168, 60370, 60565, 60753, 60935, 61110, 61279,
    61441, 61599, 61750, 61896, 62036, 62172, 62302, 62428, 62549, 62666, 62778, 62886, 62990,
    63090, 63186, 63279, 63368, 63454, 63536, 63615, 63691, 63765, 63835, 63903, 63968, 64030,
    64090, 64148, 64204, 64257, 64308, 64357, 64405, 64450, 64494, 64536, 64576, 64614, 64652,
    64687, 64721, 64754, 64786, 64816, 64845, 64873, 64900, 64926, 64950, 64974, 64997, 65019,
    65039, 65060, 65079, 65097, 65115, 65132, 65149, 65164, 65179, 65194, 65208, 65221, 65234,
    65246, 65258, 65269, 65280, 65291, 65301, 65310, 65319, 65328, 65337, 65345, 65352, 65360,
    65367, 65374, 65381, 65387, 65393, 65399, 65404, 65410, 65415, 65420, 65425, 65429, 65433,
    65438, 65442, 65445, 65449, 65453, 65456, 65459, 65462, 65465, 65468, 65471, 65474, 65476,
    65479, 65481, 65483, 65485, 65488, 65489, 65491, 65493, 65495, 65497, 65498, 65500, 65501,
    65503, 65504, 65505, 65507, 65508, 65509, 65510, 65511, 65512, 65513, 65514, 65515, 65516,
    65517, 65517, 65518, 65519, 65520, 65520, 65521, 65522, 65522, 65523, 65523, 65524, 65524,
    65525, 65525, 65526, 65526, 65526, 65527, 65527, 65528, 65528, 65528, 65529, 65529, 65529,
    65529, 65530, 65530, 65530, 65530, 65531, 65531, 65531, 65531, 65531, 65532, 65532, 65532,
    65532, 65532, 65532, 65533, 65533, 65533, 65533, 65533, 65533, 65533, 65533, 65534, 65534,
    65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65535};

static float real_logistic(float x, const tensor *out)
{
    return 1 / (1 + portable_exp(-x));
}

static float xnnpack_logistic(float x, const tensor *out)
{
    return portable_logistic(x);
}

static float real_tanh(float x, const tensor *out)
{
    return portable_tanh(x);
}

typedef struct {
    s_curve curve;
    int32_t multiplier;
    int shift;
} word_args;

static int32_t word_formula(const void *args, const int32_t *codes, size_t position,
                            op_trace *trace)
{
    const word_args *p = args;
    const int bits = p->curve == CURVE_TANH ? 8 : 9; /* between two samples */
    const int64_t x = shift_right((int64_t)codes[0] * p->multiplier, p->shift, ROUND_HALF_UP);
    trace_constant(trace, "input_multiplier", p->multiplier, "scale * 3 * 2^(12 + %d), truncated",
                   p->shift);
    trace_integer(trace, "input_rescaled", x, "in 12288ths, ties upward");
    const int64_t index = llabs(x) >> bits, offset = llabs(x) & ((1 << bits) - 1);
    int64_t y = p->curve == CURVE_TANH ? 0xffff << 8 : 0x7fff << 10;
    if (index < 255)
        y = (logistic_samples[index] << bits) +
            offset * (logistic_samples[index + 1] - logistic_samples[index]);
    if (trace)
        trace_table(trace, "samples", DT_U16, logistic_samples, 256,
                    "about 65536 * logistic(i / 24)");
    trace_integer(trace, "interpolated", y, "the samples at |input| / 2^%d, times 2^%d", bits,
                  bits);
    if (p->curve == CURVE_TANH)
        y = (x >= 0 ? y - (1 << 23) + 128 : (1 << 23) - y + 127) >> 8;
    else
        y = (x >= 0 ? y + 512 : (1 << 25) - y + 511) >> 10;
    trace_integer(trace, "output", y, "mirrored for a negative input, and rounded to 15 bits");
    return (int32_t)y;
}

static bool refuse_output(op_ctx *ctx, const tensor *out, const char *wanted)
{
    return fail_quantization(ctx, out, "%s has scale %.9g and zero_point %d; on %s give %s",
                             out->name, tensor_scale(out), tensor_zero_point(out),
                             dtype_name(out->dtype), wanted);
}

static bool word_plan(op_ctx *ctx, const op_node *node, op_plan *plan, s_curve curve)
{
    const float scale = tensor_scale(&node->in[0]), out_scale = tensor_scale(&node->out[0]);
    const bool wants_exact = curve == CURVE_LOGISTIC && !follows(node, ARITHMETIC_MICRO);
    int exponent;
    if (!require_symmetric_int16(ctx, node))
        return false;
    if (!is_nearly_power_of_two(out_scale, &exponent) || exponent != -15 ||
        (wants_exact && out_scale != 0x1p-15f))
        return refuse_output(ctx, &node->out[0], "scale 0.000030517578125, which is 1/32768");
    word_args args = {curve};
    if (is_nearly_power_of_two(scale, &exponent) &&
        (exponent == -12 || (exponent == -11 && curve == CURVE_TANH))) {
        if (follows_optimized(node))
            return fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                        "the optimized kernels have another method for an INT16 input of scale "
                        "2^%d, which opserve lacks; give another arithmetic",
                        exponent);
        args.multiplier = 3 << (exponent + 12);
    } else {
        while (ldexp(scale * 12288.0, args.shift) <= INT16_MAX / 2.0 && args.shift <= 30)
            args.shift++;
        args.multiplier = saturate_real_i32(trunc(ldexp(scale * 12288.0, args.shift)));
    }
    return formula_plan(ctx, node, plan, &(elementwise_spec){.formula = word_formula, ARGS(args)});
}

typedef struct {
    s_curve curve;
    int32_t zero_point, radius;
    rescaler to_q4;
    code_range range;
} micro_args;

static int32_t micro_formula(const void *args, const int32_t *codes, size_t position,
                             op_trace *trace)
{
    const micro_args *p = args;
    const int32_t x = code_centred(codes[0], p->zero_point, "input", trace);
    trace_constant(trace, "radius", p->radius, "inputs this far from zero saturate");
    if (abs(x) >= p->radius) {
        int32_t limit = x <= -p->radius ? INT8_MIN : INT8_MAX;
        return code_from(&p->range, limit - p->range.zero_point, trace);
    }
    const bool is_tanh = p->curve == CURVE_TANH;
    const int32_t q4 = rescale(&p->to_q4, x, "input", trace);
    const int32_t y = is_tanh ? fixed_tanh(q4) : fixed_logistic(q4);
    trace_integer(trace, "fixed_point", y, "the function of input_rescaled / 2^27, times 2^31");
    return code_from(&p->range, (int32_t)shift_right(y, is_tanh ? 24 : 23, ROUND_HALF_AWAY), trace);
}

/* TFLite Micro takes the usual output quantization for granted. */
static bool micro_plan(op_ctx *ctx, const op_node *node, op_plan *plan, s_curve curve)
{
    const tensor *in = &node->in[0];
    micro_args args = {curve, tensor_zero_point(in),
                       .to_q4 =
                           rescaler_for(&node->arithmetic, ROUND_DOUBLE, tensor_scale(in) * 0x1p27),
                       .range = output_range(node)};
    args.radius = saturate_real_i32(floor(ldexp(15, 27 - args.to_q4.shift)));
    if (curve == CURVE_TANH)
        args.range.zero_point = 0;
    else if (args.range.zero_point != INT8_MIN)
        return refuse_output(ctx, &node->out[0], "zero_point -128, as TFLite Micro requires");
    return formula_plan(ctx, node, plan, &(elementwise_spec){.formula = micro_formula, ARGS(args)});
}

bool s_curve_plan(op_ctx *ctx, const op_node *node, op_plan *plan, s_curve curve)
{
    const tensor *out = &node->out[0];
    if (out->dtype == DT_I16)
        return word_plan(ctx, node, plan, curve);
    if (follows(node, ARITHMETIC_MICRO))
        return micro_plan(ctx, node, plan, curve);
    const bool is_delegated = is_for_xnnpack(node, FUSED_NONE);
    if (curve == CURVE_LOGISTIC && !is_delegated && tensor_scale(out) != 0x1p-8f)
        return refuse_output(ctx, out, "scale 0.00390625, which is 1/256");
    return delegated_table_plan(ctx, node, plan,
                                curve == CURVE_TANH ? real_tanh
                                : is_delegated      ? xnnpack_logistic
                                                    : real_logistic);
}

void draft_s_curve(op_draft *draft, s_curve curve)
{
    tensor *out = &draft->out[0];
    if (out->dtype == DT_I16)
        draft_quantize(draft, out, 0x1p-15, 0);
    else if (out->dtype != DT_F32 && curve == CURVE_LOGISTIC)
        draft_quantize(draft, out, 0x1p-8, dtype_min(out->dtype));
    else if (out->dtype != DT_F32 && !rng_one_in(draft->rng, 4))
        draft_quantize(draft, out, 0x1p-7, dtype_min(out->dtype) + 128);
}
