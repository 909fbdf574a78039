#include "ops/dialects/onnx/shared/moments.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/shape_rules.h"

enum { FIRST_OPSET_WITH_CHANNEL_SCALES = 21 };

typedef struct {
    int64_t num_groups, stash_type;
    float epsilon;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[0];
    const int64_t groups = ((const attrs *)node->attrs)->num_groups;
    int64_t group_size;
    if (!require_rank_between(ctx, x, 2, MAX_RANK) ||
        !split_size(ctx, x, 1, groups, "num_groups", &group_size))
        return false;
    const bool by_channel = node->opset >= FIRST_OPSET_WITH_CHANNEL_SCALES;
    for (size_t i = 1; i <= 2; i++)
        if (!require_shaped(ctx, &node->in[i], SHAPE_OF(by_channel ? size_on(x, 1) : groups),
                            by_channel ? "[channels]" : "[num_groups], before opset 21"))
            return false;
    node->tolerance = sum_tolerance(x->dtype);
    return infer_like_input(ctx, node);
}

static size_t group_length(const op_node *node)
{
    const shape *x = &node->in[0].shape;
    return shape_product(x, 1, x->rank) / (size_t)((const attrs *)node->attrs)->num_groups;
}

static bool survey(op_ctx *ctx, const op_node *node, const void *args, const void **surveyed)
{
    tensor groups = node->in[0];
    const size_t length = group_length(node);
    groups.shape = SHAPE_OF((int64_t)(tensor_count(&groups) / length), (int64_t)length);
    return (*surveyed = moments_over(ctx, &groups, 1u << 1)) != NULL;
}

static real_sum normalized(const point *p)
{
    const attrs *a = p->node->attrs;
    const tensor *in = p->node->in;
    const size_t group = p->index / *(const size_t *)p->args;
    const moments m = ((const moments *)p->surveyed)[group];
    const size_t entry = p->node->opset >= FIRST_OPSET_WITH_CHANNEL_SCALES
                             ? (size_t)p->at[1]
                             : group % (size_t)a->num_groups;
    real_sum y = one_term(tensor_real(&in[2], entry));
    add_scaled(&y, tensor_real(&in[1], entry),
               standardized(tensor_real(&in[0], p->index), m, sqrt(m.variance + a->epsilon)));
    return y;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const size_t length = group_length(node);
    return points_plan(ctx, plan, &(point_spec){normalized, survey, (double)length, ARGS(length)});
}

static void propose(op_draft *draft)
{
    shape x = draft_shape(draft, 3, 4);
    const int64_t groups = draft_small_size(draft, 3);
    x.dims[1] = groups * draft_small_size(draft, 3);
    draft_set_int(draft, "num_groups", groups);
    draft_input(draft, 0, x, -9, 9);
    const bool by_channel = draft->def->since >= FIRST_OPSET_WITH_CHANNEL_SCALES;
    for (size_t i = 1; i <= 2; i++)
        draft_input(draft, i, SHAPE_OF(by_channel ? x.dims[1] : groups), -2, 2);
}

#define COMMON_ATTRS                                                                               \
    {ATTR(attrs, num_groups, ATTR_INT), .min = 1, .max = INT32_MAX,                                \
     .doc = "The channels are split into this many groups."},                                      \
    {                                                                                              \
        ATTR(attrs, epsilon, ATTR_F32), .fallback = "1e-5", .samples = "1e-5|0.1",                 \
                                        .doc = "Added to the variance."                            \
    }

const op_def onnx_group_normalization[] = ONNX_VERSIONS(
    (SINCE(18, ON_FLOATS, .attrs = ATTRS(attrs, COMMON_ATTRS)), SINCE(21, ON_FLOATS)),
    .name = "GroupNormalization",
    .summary = "(X - mean) / sqrt(variance + epsilon) * scale + bias, for each group of channels.",
    .notes =
        "Computed in FP64, then rounded once. Before opset 21, scale and bias have a value for "
        "each group, not for each channel.",
    .verified = ONNX_VERIFIED, .meaning = "group_normalization",
    .inputs = PORTS({"X"}, {"scale"}, {"bias"}), .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs, COMMON_ATTRS,
                   {ATTR(attrs, stash_type, ATTR_INT), .fallback = "1",
                    .doc = "Not read: the moments are found in FP64."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
