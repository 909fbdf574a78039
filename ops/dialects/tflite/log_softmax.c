#include <math.h>

#include "ops/dialects/tflite/shared/fixed_log.h"
#include "ops/dialects/tflite/shared/normalization.h"
#include "ops/families/softmax.h"
#include "ops/quant/gemmlowp.h"
#include "ops/quant/portable.h"

enum { DIFFERENCE_BITS = 5, SUM_BITS = 12, OUTPUT_FRACTION_BITS = 4, GAPS = 256 };

bool tflite_infer_log_softmax(op_ctx *ctx, op_node *node)
{
    const int64_t highest = node->in[0].dtype == DT_U8 ? UINT8_MAX : INT8_MAX;
    return infer_with_fixed_output(ctx, node, 1.0 / (1 << OUTPUT_FRACTION_BITS), highest);
}

/* A gap is this minus an element's code. */
static int32_t greatest_code(const line *l)
{
    const int32_t *in = l->in;
    int32_t greatest = in[0];
    for (size_t i = 1; line_has(l, i); i++)
        greatest = in[i] > greatest ? in[i] : greatest;
    trace_integer(l->trace, "maximum", greatest, "of the row's codes");
    return greatest;
}

typedef struct {
    rescaler to_fixed, from_fixed; /* between gaps and Q5 */
    int64_t radius;                /* a wider gap does not fit Q5 */
    int32_t terms[GAPS];           /* the exponentials, in Q12 */
} fixed_args;

static void in_fixed_point(const line *l)
{
    const fixed_args *a = l->args;
    const code_range range = output_range(l->node);
    const int32_t *in = l->in, greatest = greatest_code(l);
    int32_t *out = l->out;
    int64_t sum = 0;
    for (size_t i = 0; line_has(l, i); i++)
        sum += a->terms[greatest - in[i]];
    const int32_t logarithm = fixed_log(saturate_i32(sum));
    const int32_t cut_off = rescale(&a->from_fixed, logarithm + INT32_MIN, "", NULL);
    trace_integer(l->trace, "sum", saturate_i32(sum), "of the row's exponentials, in Q12.19");
    trace_integer(l->trace, "logarithm", logarithm, "of the sum, in Q5.26");
    for (size_t i = 0; line_has(l, i); i++) {
        op_trace *trace = trace_at(l, i);
        const int32_t difference = in[i] - greatest;
        if (difference < -a->radius || difference <= cut_off) {
            out[i] = range.min;
            trace_integer(trace, "output", range.min,
                          "the lowest code, since a difference of %d is beyond Q5.26", difference);
            continue;
        }
        const int64_t exact =
            (int64_t)rescale(&a->to_fixed, difference, "difference", trace) - logarithm;
        const int32_t steps = (int32_t)shift_right(
            exact, 31 - DIFFERENCE_BITS - OUTPUT_FRACTION_BITS, ROUND_HALF_AWAY);
        trace_integer(trace, "steps", steps, "minus the logarithm, in 16ths, ties away from zero");
        out[i] = code_from(&range, steps, trace);
    }
}

static bool fixed_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *in = &node->in[0];
    const double ratio = ldexp(tensor_scale(in), 31 - DIFFERENCE_BITS);
    if (ratio <= 1)
        return fail_quantization(ctx, in,
                                 "input has scale %g; the fixed-point kernel needs one above 2^-26",
                                 tensor_scale(in));
    fixed_args args = {rescaler_for(&node->arithmetic, ROUND_DOUBLE, fmin(ratio, INT32_MAX))};
    args.from_fixed =
        rescaler_for(&node->arithmetic, ROUND_DOUBLE, 1 / rescaler_ratio(&args.to_fixed));
    args.radius = ((int64_t)31 << (31 - DIFFERENCE_BITS)) >> args.to_fixed.shift;
    for (int32_t gap = 0; gap < GAPS && gap <= args.radius; gap++) {
        const int32_t term =
            fixed_exp_negative(rescale(&args.to_fixed, -gap, "", NULL), DIFFERENCE_BITS);
        args.terms[gap] = (int32_t)shift_right(term, SUM_BITS, ROUND_HALF_AWAY);
    }
    return lines_plan(ctx, plan,
                      &(line_spec){last_axis(node), .lane = DT_I32, in_fixed_point, ARGS(args)});
}

static void in_fp32(const line *l)
{
    const float *terms = l->args, scale = tensor_scale(&l->node->in[0]),
                out_scale = tensor_scale(&l->node->out[0]);
    const code_range range = output_range(l->node);
    const int32_t *in = l->in, greatest = greatest_code(l);
    int32_t *out = l->out;
    float sum = 0;
    for (size_t i = 0; line_has(l, i); i++)
        sum += terms[greatest - in[i]];
    const op_arithmetic *arithmetic = &l->node->arithmetic;
    const float offset =
        arithmetic_multiply_add(arithmetic, scale, (float)greatest, portable_log(sum)) / out_scale;
    trace_f32(l->trace, "sum", sum, "of the row's exponentials, in order");
    trace_f32(l->trace, "offset", offset, "its logarithm plus the scaled maximum, in 16ths");
    for (size_t i = 0; line_has(l, i); i++) {
        op_trace *trace = trace_at(l, i);
        const float steps =
            arithmetic_multiply_add(arithmetic, scale / out_scale, (float)in[i], -offset);
        trace_f32(trace, "steps", steps,
                  "the code %d in 16ths, minus the offset; ties then go to even", in[i]);
        out[i] = code_from(&range, saturate_real_i32(rintf(steps)), trace);
    }
}

bool real_log_softmax_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    float terms[GAPS];
    for (int gap = 0; gap < GAPS; gap++)
        terms[gap] = portable_exp(-tensor_scale(&node->in[0]) * (float)gap);
    return lines_plan(ctx, plan,
                      &(line_spec){last_axis(node), .lane = DT_I32, in_fp32, ARGS(terms)});
}

bool tflite_prepare_log_softmax(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->in[0].dtype == DT_F32)
        return softmax_plan(ctx, node, plan, (softmax_spec){last_axis(node), 1, true});
    return fixed_plan(ctx, node, plan);
}

const op_def tflite_log_softmax[] = {
    {
        .name = "LOG_SOFTMAX",
        .summary = "The logarithm of the softmax along the last axis.",
        .notes = "A quantized output has scale 1/16, and its highest code as zero point. The "
                 "reference kernel sums fixed-point exponentials of the differences from the "
                 "row's maximum, and takes a fixed-point logarithm. The optimized kernel works "
                 "in FP32, and rounds ties to even.",
        .verified = TFLITE_RUN,
        .meaning = "log_softmax",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_BYTES, .quantized = TFLITE_BYTES},
        .tolerance = WITHIN(1e-6, 2e-6),
        .infer = tflite_infer_log_softmax,
        .prepare = tflite_prepare_log_softmax,
    },
    {0},
};
