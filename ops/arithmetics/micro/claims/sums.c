/* The reductions other than MEAN and ARG_MAX, and the other operators that sum. */
#include "ops/arithmetics/micro/datatypes.h"
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/reductions.h"
#include "ops/families/lines.h"
#include "ops/kernels/nan.h"

static bool prepare_from_limit(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_one_quantization(ctx, node) && extreme_plan(ctx, node, plan, EXTREME_FROM_LIMIT);
}

/* Each centred code is shifted left by 20 bits and halved, exactly. The sum wraps in INT32. */
enum { TERM_UNIT = 1 << 19 };

typedef struct {
    int32_t zero_point;
    rescaler output;
    code_range range;
} running_args;

static int32_t code_of_sum(const running_args *a, uint32_t centred, op_trace *trace)
{
    const int32_t sum = (int32_t)((centred - (uint32_t)a->zero_point) * TERM_UNIT);
    trace_integer(trace, "sum", sum, "of the centred codes, minus one more zero point, times 2^19");
    return code_from(&a->range, rescale(&a->output, sum, "sum", trace), trace);
}

static bool read_running_args(op_ctx *ctx, const op_node *node, running_args *args)
{
    const double ratio =
        tensor_scale(&node->in[0]) / (TERM_UNIT * (double)tensor_scale(&node->out[0]));
    *args =
        (running_args){tensor_zero_point(&node->in[0]),
                       rescaler_for(&node->arithmetic, ROUND_DOUBLE, ratio), output_range(node)};
    return require_below_one(ctx, node, &args->output);
}

static void running_codes(const line *l)
{
    const cumsum_options *options = l->node->attrs;
    const running_args *a = l->args;
    const int32_t *in = l->in;
    int32_t *out = l->out;
    uint32_t sum = 0;
    for (size_t i = 0; line_has(l, i); i++) {
        const size_t position = options->reverse ? l->length - 1 - i : i;
        const uint32_t before = sum;
        sum += (uint32_t)(in[position * l->step] - a->zero_point);
        out[position * l->step] =
            code_of_sum(a, options->exclusive ? before : sum, trace_at(l, position));
    }
}

static bool prepare_cumsum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    running_args args;
    int axis;
    return resolve_node_axis(ctx, node, &axis) && read_running_args(ctx, node, &args) &&
           lines_plan(ctx, plan,
                      &(line_spec){1u << axis, .lane = DT_I32, running_codes, ARGS(args)});
}

static int32_t sum_of_codes(const op_node *node, const running_args *a, size_t index,
                            op_trace *trace)
{
    uint32_t sum = 0;
    for (const tensor *in = node->in; in < node->in + node->input_count; in++)
        sum += (uint32_t)(((const int8_t *)in->data)[index] - a->zero_point);
    return code_of_sum(a, sum, trace);
}

static float sum_of_floats(const op_node *node, size_t index)
{
    float sum = 0;
    for (const tensor *in = node->in; in < node->in + node->input_count; in++)
        sum += ((const float *)in->data)[index];
    return settled_f32(sum);
}

/* `state` is NULL for floats. */
static bool add_n(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *out = &node->out[0];
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(out); i < count && keep_going(&pace, node->input_count);
         i++) {
        if (state)
            ((int8_t *)out->data)[i] = (int8_t)sum_of_codes(node, state, i, NULL);
        else
            ((float *)out->data)[i] = sum_of_floats(node, i);
    }
    return ctx_check_time(ctx);
}

static void trace_add_n(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    for (size_t i = 0; i < node->input_count; i++)
        trace_element(steps, &node->in[i], index);
    sum_of_codes(node, state, index, steps);
}

static bool prepare_add_n(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = add_n;
    if (!has_bytes_or_int16(node))
        return true;
    for (const tensor *in = node->in; in < node->in + node->input_count; in++)
        if (!tflite_quantized_alike(in, node->in))
            return fail_quantization(ctx, in,
                                     "%s is not quantized like the first input; give all inputs "
                                     "one scale and zero_point",
                                     in->name);
    running_args *args = ctx_alloc(ctx, 1, sizeof *args);
    *plan = (op_plan){args, add_n, trace_add_n};
    return args && read_running_args(ctx, node, args);
}

const op_claim micro_sums_claims[] = {
    {"tflite.ADD_N", .types = {ON_F32 | ON_I8}, .prepare = prepare_add_n},
    {"tflite.ARG_MIN", .types = {ON_F32 | ON_I8, ON_I32, ON_I32}},
    {"tflite.CUMSUM", .types = {ON_F32 | ON_I8}, .takes = has_bytes_or_int16,
     .prepare = prepare_cumsum},
    {"tflite.L2_NORMALIZATION", .types = {ON_F32 | ON_I8}},
    {"tflite.L2_POOL_2D"},
    {"tflite.LOG_SOFTMAX", .types = {ON_F32 | ON_I8}},
    {"tflite.REDUCE_ALL"},
    {"tflite.REDUCE_MAX", .types = {ON_F32 | ON_I8}, .prepare = prepare_from_limit},
    {"tflite.REDUCE_MIN", .types = {ON_F32 | ON_I8}, .prepare = prepare_from_limit},
    {"tflite.SUM", .types = {MICRO_USUAL}, .takes = has_bytes_or_int16,
     .prepare = rescaled_sum_plan},
    {0},
};
