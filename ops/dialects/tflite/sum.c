#include <math.h>

#include "ops/dialects/tflite/shared/reductions.h"
#include "ops/families/lines.h"

typedef struct {
    size_t terms;
    int32_t zero_point;
    rescaler rescaler;
    float ratio;
    code_range range;
    op_arithmetic arithmetic;
} sum_args;

static int32_t rescaled(const void *args, int32_t sum, size_t position, op_trace *trace)
{
    const sum_args *a = args;
    const int32_t centred = (int32_t)((uint32_t)sum - (uint32_t)a->zero_point * (uint32_t)a->terms);
    trace_integer(trace, "sum_centred", centred, "minus %zu times the zero point, %d", a->terms,
                  a->zero_point);
    return code_from(&a->range, rescale(&a->rescaler, centred, "sum", trace), trace);
}

static int32_t biased(const void *args, int32_t sum, size_t position, op_trace *trace)
{
    const sum_args *a = args;
    const float bias = (float)-a->zero_point * a->ratio * (float)a->terms;
    const float scaled = arithmetic_multiply_add(&a->arithmetic, (float)sum, a->ratio, bias);
    trace_constant_f32(trace, "ratio", a->ratio, "the input's scale over the output's");
    trace_constant_f32(trace, "bias", bias, "minus the zero point, times the ratio, times %zu",
                       a->terms);
    trace_f32(trace, "scaled", scaled,
              "times the ratio, plus the bias; ties then go away from zero");
    return code_from(&a->range, saturate_real_i32(roundf(scaled)), trace);
}

static void biased_row(const void *args, int32_t *sums, size_t count)
{
    const sum_args *a = args;
    const float bias = (float)-a->zero_point * a->ratio * (float)a->terms;
    const code_range range = a->range;
    for (size_t i = 0; i < count; i++) {
        const float scaled = (float)sums[i] * a->ratio + bias;
        /* In FP64, adding a half is exact wherever it can change the integer. */
        const int64_t code =
            (int64_t)saturate_real_i32(scaled + copysign(0.5, scaled)) + range.zero_point;
        const int64_t raised = code < range.min ? range.min : code;
        sums[i] = (int32_t)(raised > range.max ? range.max : raised);
    }
}

static int32_t wrapped(const void *args, int32_t sum, size_t position, op_trace *trace)
{
    trace_integer(trace, "output", (int16_t)sum, "its low bits; nothing is rescaled");
    return sum;
}

static sum_args derive(const op_node *node, axis_set axes)
{
    const tensor *in = &node->in[0];
    return (sum_args){
        reduced_count(&in->shape, axes),
        tensor_zero_point(in),
        tflite_rescaler(node, RATIO_DOUBLE, tensor_scale(in), 1, tensor_scale(&node->out[0])),
        tensor_scale(in) / tensor_scale(&node->out[0]),
        output_range(node),
        node->arithmetic};
}

static bool plan_codes(op_ctx *ctx, const op_node *node, op_plan *plan, sum_formula *formula)
{
    reduce_spec spec = {.kind = TALLY_SUM};
    if (!reduction_axes(ctx, node, &spec.axes))
        return false;
    const sum_args args = derive(node, spec.axes);
    spec.formula = args.terms > 0 ? formula : wrapped; /* the sum of nothing is code 0 */
    if (spec.formula == biased && !args.range.wraps &&
        !arithmetic_base(&node->arithmetic)->fuses_multiply_add)
        spec.formula_row = biased_row;
    spec.args = ctx_copy(ctx, &args, sizeof args);
    return spec.args && reduce_plan(ctx, node, plan, &spec);
}

bool rescaled_sum_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *in = &node->in[0];
    if (!tensor_is_quantized(in))
        return fail_quantization(
            ctx, in, "input is %s, so it needs quantization; give its scale and zero_point",
            dtype_name(in->dtype));
    return plan_codes(ctx, node, plan, rescaled);
}

bool biased_sum_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_codes(ctx, node, plan, biased);
}

bool plain_sum_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    reduce_spec spec = {.kind = TALLY_SUM_IN_ORDER,
                        .formula = node->in[0].dtype == DT_I16 ? wrapped : NULL};
    return require_one_quantization(ctx, node) && require_symmetric_int16(ctx, node) &&
           reduction_axes(ctx, node, &spec.axes) && reduce_plan(ctx, node, plan, &spec);
}

static void sum_as_unsigned(const line *l)
{
    const int32_t *in = l->in;
    uint32_t sum = 0;
    for (size_t i = 0; line_has(l, i); i++)
        sum += (uint8_t)in[i * l->step];
    trace_integer(l->trace, "sum", (int32_t)sum,
                  "of %zu codes, which this kernel misreads as UINT8", l->length);
    const int32_t byte = l->length > 0 ? rescaled(l->args, (int32_t)sum, 0, l->trace) : 0;
    const int32_t code = byte > INT8_MAX ? byte - 256 : byte;
    trace_integer(l->trace, "output", code,
                  "that byte as INT8; litert and micro have no such defect");
    *(int32_t *)l->out = code;
}

static bool plan_misread(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    axis_set axes;
    if (!reduction_axes(ctx, node, &axes))
        return false;
    sum_args args = derive(node, axes);
    args.range = (code_range){args.range.zero_point, 0, UINT8_MAX, DT_U8, args.range.wraps};
    return lines_plan(ctx, plan,
                      &(line_spec){axes, .reduces = true, DT_I32, sum_as_unsigned, ARGS(args)});
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const dtype type = node->in[0].dtype;
    if (type == DT_I8)
        return plan_misread(ctx, node, plan);
    return type == DT_U8 ? rescaled_sum_plan(ctx, node, plan) : plain_sum_plan(ctx, node, plan);
}

static void propose(op_draft *draft)
{
    tflite_propose_mean(draft);
    draft_output_reach(draft, 4 * half_span(&draft->in[0]));
}

const op_def tflite_sum[] = {
    {
        .name = "SUM",
        .summary = "The sum along some axes.",
        .notes = "Floats are summed in FP32, in row-major order. INT32 and INT64 wrap. The sum "
                 "of the centred codes is rescaled once; the optimized kernel does "
                 "that in FP32. TensorFlow Lite 2.19 has two defects, which opserve follows and "
                 "which litert and micro do not have. Its reference kernel reads and writes INT8"
                 " codes as UINT8, so most INT8 results are wrong. All its kernels add INT16 "
                 "codes as they are, wrapping, and need the output quantized like the input.",
        .verified = TFLITE_RUN,
        .meaning = "reduce_sum",
        .inputs = reduction_inputs,
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_U].accepted = ON_I32,
        .attrs = reduction_attrs,
        .attrs_size = sizeof(reducer_options),
        .types[TYPE_T] = {.accepted = TFLITE_NUMBERS,
                          .quantized = TFLITE_BYTES,
                          .may_be_quantized = ON_I16},
        .rescales = true,
        .tolerance = SUM_TOLERANCE,
        .infer = tflite_infer_mean,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
