#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"
#include "ops/kernels/math64.h"

typedef struct {
    int64_t size;
    float alpha, beta, bias;
} attrs;

static double terms_of(const op_node *node)
{
    return fmin((double)((const attrs *)node->attrs)->size, (double)size_on(&node->in[0], 1));
}

static bool infer(op_ctx *ctx, op_node *node)
{
    if (!require_rank_between(ctx, &node->in[0], 2, MAX_RANK) || !infer_like_input(ctx, node))
        return false;
    points_estimate(node, terms_of(node));
    return true;
}

static real_sum normalized(const point *p)
{
    const attrs *a = p->node->attrs;
    const tensor *x = &p->node->in[0];
    const size_t area = shape_product(&x->shape, 2, x->shape.rank);
    const size_t start = p->index - (size_t)p->at[1] * area;
    const int64_t first = p->at[1] - (a->size - 1) / 2, channels = x->shape.dims[1];
    const int64_t end = first + a->size < channels ? first + a->size : channels;
    double squares = 0;
    for (int64_t c = first > 0 ? first : 0; c < end && keep_going(p->pace, 1); c++) {
        const double neighbour = tensor_real(x, start + (size_t)c * area);
        squares += neighbour * neighbour;
    }
    const double base = a->bias + a->alpha / (double)a->size * squares;
    return one_term(tensor_real(x, p->index) / pow_f64(base, a->beta));
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return points_plan(ctx, plan, &(point_spec){normalized, .terms = terms_of(node)});
}

static void propose(op_draft *draft)
{
    draft_input(draft, 0, draft_shape(draft, 4, 4), -9, 9);
}

const op_def onnx_lrn[] = ONNX_VERSIONS(
    (SINCE(1, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS)), .name = "LRN",
    .summary = "X / (bias + alpha / size * the sum of squares over neighbouring channels)^beta.",
    .notes = "Computed in FP64, then rounded once. An even size reaches further up than down.",
    .verified = ONNX_VERIFIED, .meaning = "channels_first_lrn", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs,
                   {ATTR(attrs, size, ATTR_INT), .min = 1, .max = INT32_MAX, .samples = "3|5|1",
                    .doc = "How many channels are summed."},
                   {ATTR(attrs, alpha, ATTR_F32), .fallback = "0.0001", .samples = "0.1|0.0001",
                    .doc = "Multiplies the mean of the squares."},
                   {ATTR(attrs, beta, ATTR_F32), .fallback = "0.75", .samples = "0.75|0.5",
                    .doc = "The exponent."},
                   {ATTR(attrs, bias, ATTR_F32), .fallback = "1", .samples = "1|2",
                    .doc = "Added before the power."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
