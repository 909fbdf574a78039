/* LOGISTIC and TANH on codes: one curve, as tanh(x) = 2 logistic(2x) - 1. */
#include <math.h>
#include <stdlib.h>

#include "ops/dialects/tflite/shared/tables.h"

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

float real_tanh(float x, const tensor *out)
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

int32_t s_curve_word(s_curve curve, int32_t code, int32_t multiplier, int shift)
{
    return word_formula(&(word_args){curve, multiplier, shift}, &code, 0, NULL);
}

bool refuse_s_curve_output(op_ctx *ctx, const tensor *out, const char *wanted)
{
    return fail_quantization(ctx, out, "%s has scale %.9g and zero_point %d; on %s give %s",
                             out->name, tensor_scale(out), tensor_zero_point(out),
                             dtype_name(out->dtype), wanted);
}

static const char word_scale[] = "scale 0.000030517578125, which is 1/32768";

bool s_curve_shifts_input(const op_node *node, s_curve curve, int *exponent)
{
    return is_nearly_power_of_two(tensor_scale(&node->in[0]), exponent) &&
           (*exponent == -12 || (*exponent == -11 && curve == CURVE_TANH));
}

bool s_curve_words_plan(op_ctx *ctx, const op_node *node, op_plan *plan, s_curve curve)
{
    const float scale = tensor_scale(&node->in[0]);
    int exponent;
    if (!require_symmetric_int16(ctx, node))
        return false;
    if (!is_nearly_power_of_two(tensor_scale(&node->out[0]), &exponent) || exponent != -15)
        return refuse_s_curve_output(ctx, &node->out[0], word_scale);
    word_args args = {curve};
    if (s_curve_shifts_input(node, curve, &exponent)) {
        args.multiplier = 3 << (exponent + 12);
    } else {
        while (ldexp(scale * 12288.0, args.shift) <= INT16_MAX / 2.0 && args.shift <= 30)
            args.shift++;
        args.multiplier = saturate_real_i32(trunc(ldexp(scale * 12288.0, args.shift)));
    }
    return formula_plan(ctx, node, plan, &(elementwise_spec){.formula = word_formula, ARGS(args)});
}

bool s_curve_plan(op_ctx *ctx, const op_node *node, op_plan *plan, s_curve curve)
{
    const tensor *out = &node->out[0];
    const bool is_wide = out->dtype == DT_I16;
    if (curve == CURVE_LOGISTIC && tensor_scale(out) != (is_wide ? 0x1p-15f : 0x1p-8f))
        return refuse_s_curve_output(ctx, out,
                                     is_wide ? word_scale : "scale 0.00390625, which is 1/256");
    if (is_wide)
        return s_curve_words_plan(ctx, node, plan, curve);
    return function_table_plan(ctx, node, plan, curve == CURVE_TANH ? real_tanh : real_logistic);
}

void draft_s_curve(op_draft *draft, s_curve curve)
{
    tensor *out = &draft->out[0];
    if (out->dtype == DT_I16)
        draft_quantize(draft, out, 0x1p-15, 0);
    else if (!dtype_is_float(out->dtype) && curve == CURVE_LOGISTIC)
        draft_quantize(draft, out, 0x1p-8, dtype_min(out->dtype));
    else if (!dtype_is_float(out->dtype) && !rng_one_in(draft->rng, 4))
        draft_quantize(draft, out, 0x1p-7, dtype_min(out->dtype) + 128);
}
