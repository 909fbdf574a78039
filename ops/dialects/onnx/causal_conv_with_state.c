#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"
#include "ops/kernels/math64.h"

enum { INPUT, WEIGHT, BIAS, PAST };
enum { NO_ACTIVATION };

typedef struct {
    int activation;
    int64_t dilation; /* 0 before opset 29 */
} attrs;

static int64_t dilation_of(const op_node *node)
{
    const int64_t dilation = ((const attrs *)node->attrs)->dilation;
    return dilation > 0 ? dilation : 1;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    if (!require_layout(ctx, &in[INPUT], 3, "[batch, channels, steps]"))
        return false;
    const int64_t channels = size_on(&in[INPUT], 1);
    if (!require_shaped(ctx, &in[WEIGHT], SHAPE_OF(channels, 1, SIZE_UNKNOWN),
                        "[channels, 1, taps]"))
        return false;
    const int64_t taps = size_on(&in[WEIGHT], 2);
    if (taps == 0)
        return fail_shape(ctx, &in[WEIGHT], "weight has no taps; give at least one");
    const int64_t history = taps == SIZE_UNKNOWN ? taps : size_product(taps - 1, dilation_of(node));
    node->out[0].shape = in[INPUT].shape;
    node->out[1].shape = SHAPE_OF(size_on(&in[INPUT], 0), channels, history);
    points_estimate(node, (double)taps);
    return require_shaped(ctx, &in[BIAS], SHAPE_OF(channels), "[channels]") &&
           require_shaped(ctx, &in[PAST], node->out[1].shape,
                          "[batch, channels, (taps - 1) * dilation]");
}

/* Of the point's channel: the past state, followed by the input. */
static double joined(const point *p, int64_t position)
{
    const tensor *input = &p->node->in[INPUT], *past = &p->node->in[PAST];
    const int64_t history = p->node->out[1].shape.dims[2], *sizes = input->shape.dims;
    const int64_t row = p->at[0] * sizes[1] + p->at[1];
    if (position >= history)
        return tensor_real(input, (size_t)(row * sizes[2] + position - history));
    return tensor_is_present(past) ? tensor_real(past, (size_t)(row * history + position)) : 0;
}

static real_sum convolved(const point *p)
{
    const tensor *in = p->node->in;
    if (p->output == 1)
        return (real_sum){joined(p, in[INPUT].shape.dims[2] + p->at[2])};
    const int64_t taps = in[WEIGHT].shape.dims[2], dilation = dilation_of(p->node);
    real_sum sum =
        one_term(tensor_is_present(&in[BIAS]) ? tensor_real(&in[BIAS], (size_t)p->at[1]) : 0);
    for (int64_t tap = 0; tap < taps && keep_going(p->pace, 1); tap++)
        add_term(&sum, tensor_real(&in[WEIGHT], (size_t)(p->at[1] * taps + tap)) *
                           joined(p, p->at[2] + tap * dilation));
    if (((const attrs *)p->node->attrs)->activation != NO_ACTIVATION)
        sum.value *= sigmoid_f64(sum.value);
    return sum;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const double taps = (double)node->in[WEIGHT].shape.dims[2];
    return points_plan(ctx, plan, &(point_spec){convolved, .terms = taps});
}

static void propose(op_draft *draft)
{
    const shape input = draft_shape(draft, 3, 3);
    const int64_t channels = input.dims[1], taps = draft_small_size(draft, 4);
    const attrs *a = draft_attrs(draft);
    const int64_t dilation = a && a->dilation > 0 ? a->dilation : 1;
    draft_input(draft, INPUT, input, -4, 4);
    draft_input(draft, WEIGHT, SHAPE_OF(channels, 1, taps), -1, 1);
    draft_input(draft, BIAS, SHAPE_OF(channels), -1, 1);
    draft_input(draft, PAST, SHAPE_OF(input.dims[0], channels, (taps - 1) * dilation), -4, 4);
}

#define ACTIVATION                                                                                 \
    {                                                                                              \
        ATTR(attrs, activation, ATTR_ENUM), .names = NAMES("none", "silu", "swish"),               \
                                            .fallback = "none",                                    \
                                            .doc = "Both silu and swish are x * sigmoid(x)."       \
    }

const op_def onnx_causal_conv_with_state[] = ONNX_VERSIONS(
    (SINCE(27, ON_FLOATS & ~ON_F64, .attrs = ATTRS(attrs, ACTIVATION)),
     SINCE(29, ON_FLOATS & ~ON_F64)),
    .name = "CausalConvWithState",
    .summary = "A depthwise convolution over time, which goes on from the last call's inputs.",
    .notes = "Computed in FP64, then rounded once.", .verified = ONNX_VERIFIED,
    .meaning = "causal_conv",
    .inputs = PORTS({"input"}, {"weight"}, {"bias", TYPE_T, PORT_OPTIONAL},
                    {"past_state", TYPE_T, PORT_OPTIONAL, "The steps before; zeros if left out."}),
    .outputs = PORTS({"output"}, {"present_state"}),
    .attrs = ATTRS(attrs, ACTIVATION,
                   {ATTR(attrs, dilation, ATTR_INT), .fallback = "1", .min = 1, .max = INT32_MAX,
                    .samples = "1|2|3", .doc = "Steps between taps."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
