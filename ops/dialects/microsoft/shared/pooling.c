#include "ops/dialects/microsoft/shared/pooling.h"

#include "ops/families/reduce.h"

typedef struct {
    int32_t offset; /* the count times the input's zero point */
    rescaler ratio;
    code_range range;
} code_mean;

static int32_t mean_of_sum(const void *args, int32_t sum, size_t position, op_trace *trace)
{
    const code_mean *m = args;
    const int32_t centred = (int32_t)((uint32_t)sum - (uint32_t)m->offset);
    trace_integer(trace, "accumulator", centred, "less the zero point for each code");
    return code_from(&m->range, rescale(&m->ratio, centred, "accumulator", trace), trace);
}

bool code_mean_plan(op_ctx *ctx, const op_node *node, op_plan *plan, axis_set axes)
{
    enum { TOO_MANY_CODES = 1 << 24 };
    const size_t count = reduced_count(&node->in[0].shape, axes);
    if (count == 0 || count >= TOO_MANY_CODES)
        return fail_shape(ctx, &node->in[0], "each mean is of %zu codes; give 1 to %d", count,
                          TOO_MANY_CODES - 1);
    const coding x = coding_at(node, UNARY_INPUT_SCALE), y = coding_at(node, UNARY_OUTPUT_SCALE);
    const op_arithmetic *a = &node->arithmetic;
    const double ratio = ratio_precision_for(a, RATIO_FLOAT) == RATIO_DOUBLE
                             ? x.scale / ((double)y.scale * (double)count)
                             : x.scale / (y.scale * (float)count);
    if (!(ratio >= 0x1p-32 && ratio < 256))
        return fail_data(ctx, &node->in[UNARY_OUTPUT_SCALE],
                         "the scales give the ratio %g / (%g * %zu); as onnxruntime requires, give "
                         "one from 2^-32 to below 256",
                         x.scale, y.scale, count);
    const code_mean m = {(int32_t)((uint32_t)count * (uint32_t)x.zero_point),
                         rescaler_for(a, ROUND_FP32_HALF_EVEN, ratio),
                         {y.zero_point, (int32_t)dtype_min(y.type), (int32_t)dtype_max(y.type),
                          y.type, arithmetic_wraps(a)}};
    const reduce_spec spec = {axes, TALLY_SUM, .formula = mean_of_sum,
                              .args = ctx_copy(ctx, &m, sizeof m)};
    return spec.args && reduce_plan(ctx, node, plan, &spec);
}

axis_set spatial_axes(int rank, bool has_channels_last)
{
    const axis_set all = ~(~(axis_set)0 << rank), batch = 1;
    return all & ~batch & ~((axis_set)1 << (has_channels_last ? rank - 1 : 1));
}

bool infer_pool_in_layout(op_ctx *ctx, op_node *node, bool has_channels_last)
{
    tensor x = node->in[0];
    x.shape = has_channels_last ? with_channels_first(&x.shape) : x.shape;
    op_node view = node_with_inputs(node, &x, 1);
    if (!onnx_infer_pool(ctx, &view))
        return false;
    node->work = view.work;
    if (has_channels_last)
        node->out[0].shape = with_channels_last(&node->out[0].shape);
    return true;
}

bool pool_window_in_layout(op_ctx *ctx, const op_node *node, bool has_channels_last, window *w)
{
    tensor x = node->in[0];
    x.shape = has_channels_last ? with_channels_first(&x.shape) : x.shape;
    const op_node view = node_with_inputs(node, &x, 1);
    if (!onnx_window(ctx, &view, NULL, w))
        return false;
    for (int i = 0; i < w->rank; i++) {
        window_axis *a = &w->axes[i];
        a->output = node->out[0].shape.dims[i + (has_channels_last ? 1 : 2)];
        if (w->padding == PADDING_EXPLICIT)
            continue;
        const int64_t total = (a->output - 1) * a->stride + window_extent(a) - a->input;
        a->before = (total + (w->padding == PADDING_SAME_LOWER)) / 2;
        a->after = total - a->before;
    }
    return true;
}
