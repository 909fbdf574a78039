#include "ops/dialects/onnx/shared/moments.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/reduce.h"

typedef struct {
    int_list axes;
    float epsilon;
} attrs;

typedef struct {
    axis_set axes;
    float epsilon;
} settings;

static const float epsilon_before_opset_29 = 1e-9f;

static bool read_axes(op_ctx *ctx, const op_node *node, axis_set *axes)
{
    const int_argument given = argument_named(node, "axes");
    *axes = ~(axis_set)0;
    return given.count == 0 || resolve_distinct_axes(ctx, &given, node->in[0].shape.rank, axes);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    axis_set axes;
    node->tolerance = sum_tolerance(node->in[0].dtype);
    return (node->in[0].shape.rank == RANK_UNKNOWN || read_axes(ctx, node, &axes)) &&
           infer_like_input(ctx, node);
}

static bool survey(op_ctx *ctx, const op_node *node, const void *args, const void **surveyed)
{
    return (*surveyed = moments_over(ctx, &node->in[0], ((const settings *)args)->axes)) != NULL;
}

static real_sum normalized(const point *p)
{
    const settings *s = p->args;
    const tensor *x = &p->node->in[0];
    int64_t group = 0;
    for (int axis = 0; axis < x->shape.rank; axis++)
        if (!axis_in(axis, s->axes))
            group = group * x->shape.dims[axis] + p->at[axis];
    const moments m = ((const moments *)p->surveyed)[group];
    return standardized(tensor_real(x, p->index), m, sqrt(m.variance) + s->epsilon);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    settings s = {.epsilon = attr_find(node->def->attrs, "epsilon")
                                 ? ((const attrs *)node->attrs)->epsilon
                                 : epsilon_before_opset_29};
    if (!read_axes(ctx, node, &s.axes))
        return false;
    const double terms = (double)reduced_count(&node->in[0].shape, s.axes);
    return points_plan(ctx, plan, &(point_spec){normalized, survey, terms, ARGS(s)});
}

static void propose(op_draft *draft)
{
    shape *x = &draft->in[0].shape;
    *x = draft_shape(draft, 2, 5);
    int64_t axes[MAX_RANK];
    const size_t count = draft_axes(draft, x->rank, axes);
    /* One element alone has no deviation. */
    int64_t *size = &x->dims[(axes[0] + x->rank) % x->rank];
    *size += *size == 1 && draft->max_size > 1;
    draft_set_ints(draft, "axes", axes, count);
    draft_values(draft, &draft->in[0], -9, 9);
}

#define AXES                                                                                       \
    {                                                                                              \
        ATTR(attrs, axes, ATTR_INTS),                                                              \
            .fallback = "0,2,3", .doc = "Over which the moments are found; all if it is empty."    \
    }

const op_def onnx_mean_variance_normalization[] = ONNX_VERSIONS(
    (SINCE(9, ON_IEEE_FLOATS), SINCE(13, ON_FLOATS),
     SINCE(29, ON_FLOATS,
           .attrs = ATTRS(attrs, AXES,
                          {ATTR(attrs, epsilon, ATTR_F32), .fallback = "1e-9",
                           .doc = "Added to the deviation."}))),
    .name = "MeanVarianceNormalization", .summary = "(X - mean) / (sqrt(variance) + epsilon).",
    .notes = "Computed in FP64, then rounded once. Before opset 29, epsilon is 1e-9.",
    .verified = ONNX_VERIFIED, .meaning = "mean_variance_normalization", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .attrs = ATTRS(attrs, AXES), .tolerance = SUM_TOLERANCE,
    .infer = infer, .prepare = prepare, .propose = propose);
