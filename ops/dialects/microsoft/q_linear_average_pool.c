#include "ops/dialects/microsoft/shared/pooling.h"
#include "ops/families/pipeline.h"
#include "ops/kernels/float_codes.h"

enum { X, X_SCALE, X_ZERO_POINT, Y_SCALE };

typedef struct {
    onnx_pool_attrs pool;
    bool channels_last;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    return check_codings(ctx, node) &&
           infer_pool_in_layout(ctx, node, ((const attrs *)node->attrs)->channels_last);
}

static bool covers_input(const window *w)
{
    for (const window_axis *a = w->axes; a < w->axes + w->rank; a++)
        if (a->kernel != a->input || a->before != 0 || a->after != 0)
            return false;
    return true;
}

/* The state is the plan of the pool, which knows the windows. */
static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const op_plan *pool = state;
    const pool_spec *spec = pool_spec_of(pool);
    const coding x = coding_at(node, X_SCALE), y = coding_at(node, Y_SCALE);
    float sum = 0;
    size_t taps = 0, at;
    for (pool_walk walk = pool_walk_from(pool->state, index); pool_walk_next(&walk, &at); taps++)
        sum += dequantize_code(&x, (int32_t)tensor_integer(&node->in[X], at), NULL);
    trace_f32(trace, "sum", sum, "of x_scale * (code - x_zero_point) for %zu codes, in order",
              taps);
    const float divisor = spec->counts_padding ? (float)window_volume(&spec->window) : (float)taps;
    const float mean = sum / divisor, shifted = mean / y.scale + (float)y.zero_point;
    trace_f32(trace, "mean", mean, "sum / %g", divisor);
    trace_f32(trace, "shifted", shifted, "mean / y_scale + y_zero_point");
    round_to_code(y.type, shifted, trace);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    pool_spec spec = {.has_channels_last = a->channels_last,
                      .kind = TALLY_SUM_IN_ORDER,
                      .counts_padding = a->pool.count_include_pad};
    if (!pool_window_in_layout(ctx, node, a->channels_last, &spec.window))
        return false;
    if (covers_input(&spec.window))
        return code_mean_plan(ctx, node, plan,
                              spatial_axes(node->in[X].shape.rank, a->channels_last));
    /* With count_include_pad the divisor is the whole kernel, however far a window overhangs. */
    for (window_axis *axis = spec.window.axes; axis < spec.window.axes + spec.window.rank; axis++)
        axis->after = axis->kernel;

    const coding y = coding_at(node, Y_SCALE);
    pipeline p;
    pipeline_start(&p, ctx, node);
    const pipe_value reals = pipeline_dequantize(&p, X, X_SCALE, X_ZERO_POINT);
    const pipe_value means = pipeline_scratch(&p, "mean", DT_F32, node->out[0].shape);
    stage *s = pipeline_add(&p, "the mean of the window", VALUES(reals), VALUES(means));
    if (!s || !pool_plan(ctx, &s->node, &s->plan, &spec))
        return false;
    const code_quotient_args quotient = {y.scale, (float)y.zero_point};
    const elementwise_spec quantize = {.row = KERNEL(ctx->isa, float_codes)->quotient[y.type],
                                       ARGS(quotient)};
    pipeline_elementwise(&p, "quantized", &quantize, VALUES(means), pipeline_output(&p, 0));
    op_plan stages;
    *plan = (op_plan){&s->plan, .trace = trace_one};
    return pipeline_finish(&p, &stages) && plan_with_shortcut(ctx, plan, &stages);
}

static void propose(op_draft *draft)
{
    onnx_propose_pool(draft);
    const attrs *a = draft_attrs(draft);
    if (a && a->channels_last)
        draft->in[X].shape = with_channels_last(&draft->in[X].shape);
    draft_unary_codings(draft, 1);
}

const op_def microsoft_q_linear_average_pool[] = {
    {
        .name = "QLinearAveragePool",
        .summary = "The mean of each window of a quantized tensor, requantized.",
        .notes =
            "The codes are dequantized, summed in order and divided, all in FP32. The zero point "
            "is added before rounding, so a tie goes to the even code. One unpadded window over "
            "the "
            "whole input is computed as by QLinearGlobalAveragePool instead. " CROPPING_NOTE,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_average_pool",
        .inputs =
            PORTS({"X"}, SCALE_PORT("x_scale"), ZERO_POINT_PORT("x_zero_point", PORT_OPTIONAL),
                  SCALE_PORT("y_scale"), ZERO_POINT_PORT("y_zero_point", PORT_OPTIONAL)),
        .outputs = PORTS({"Y"}),
        QLINEAR_TYPES,
        .attrs = ATTRS(
            attrs, ONNX_WINDOW_ATTRS(false), ONNX_CEIL_MODE,
            ONNX_POOL_FLAG(count_include_pad, "The divisor is always the window's whole size."),
            CHANNELS_LAST_ATTR(attrs)),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
