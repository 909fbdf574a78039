#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"

enum { REGION_VALUES = 5 };

typedef struct {
    int_list pooled_shape;
    float spatial_scale;
} attrs;

/* The most elements in one bin. */
static double terms_of(const op_node *node)
{
    const shape *x = &node->in[0].shape;
    return x->rank == RANK_UNKNOWN ? 1 : (double)shape_product(x, 2, x->rank);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[0], *rois = &node->in[1];
    const int_argument bins = argument_named(node, "pooled_shape");
    if (!require_layout(ctx, x, 4, "[batch, channels, height, width]") ||
        !require_shaped(ctx, rois, SHAPE_OF(SIZE_UNKNOWN, REGION_VALUES), "[regions, 5]") ||
        !require_count(ctx, &bins, 2, "a height and a width"))
        return false;
    node->out[0].shape =
        SHAPE_OF(size_on(rois, 0), size_on(x, 1), argument_at(&bins, 0), argument_at(&bins, 1));
    node->work = (double)tensor_count(&node->out[0]) * terms_of(node);
    return true;
}

static bool check_regions(op_ctx *ctx, const op_node *node, const void *args, const void **surveyed)
{
    const tensor *rois = &node->in[1];
    for (size_t i = 0, count = tensor_count(rois); i < count; i++) {
        const double value = tensor_real(rois, i);
        const bool is_item = i % REGION_VALUES == 0;
        if (!isfinite(value) ||
            (is_item && (value < 0 || value >= (double)node->in[0].shape.dims[0])))
            return fail_data(ctx, rois, "region %zu holds %g; give an item of X, then four numbers",
                             i / REGION_VALUES, value);
    }
    return true;
}

/* Of the positions in the point's bin, on the height (0) or the width (1). */
static tap_range bin_of(const point *p, int axis)
{
    const tensor *rois = &p->node->in[1];
    const float scale = ((const attrs *)p->node->attrs)->spatial_scale;
    const size_t corner = (size_t)p->at[0] * REGION_VALUES + (axis == 0 ? 2 : 1);
    const double start = roundf((float)tensor_real(rois, corner) * scale);
    const double end = roundf((float)tensor_real(rois, corner + 2) * scale);
    const float length =
        (float)fmax(end - start + 1, 1) / (float)p->node->out[0].shape.dims[2 + axis];
    const float bin = (float)p->at[2 + axis];
    const double size = (double)p->node->in[0].shape.dims[2 + axis];
    return (tap_range){(int64_t)fmin(fmax(start + floorf(bin * length), 0), size),
                       (int64_t)fmin(fmax(start + ceilf((bin + 1) * length), 0), size)};
}

static real_sum largest_in_bin(const point *p)
{
    const tensor *x = &p->node->in[0];
    const int64_t *sizes = x->shape.dims;
    const int64_t item = (int64_t)tensor_real(&p->node->in[1], (size_t)p->at[0] * REGION_VALUES);
    const tap_range rows = bin_of(p, 0), columns = bin_of(p, 1);
    if (rows.end <= rows.first || columns.end <= columns.first)
        return (real_sum){0};
    double largest = -INFINITY;
    for (int64_t y = rows.first; y < rows.end && keep_going(p->pace, 1); y++) {
        const int64_t row = ((item * sizes[1] + p->at[1]) * sizes[2] + y) * sizes[3];
        for (int64_t i = columns.first; i < columns.end && keep_going(p->pace, 1); i++) {
            const double value = tensor_real(x, (size_t)(row + i));
            largest = value > largest ? value : largest;
        }
    }
    return (real_sum){largest};
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return points_plan(ctx, plan, &(point_spec){largest_in_bin, check_regions, terms_of(node)});
}

static void propose(op_draft *draft)
{
    shape x = {4};
    for (int axis = 0; axis < x.rank; axis++)
        x.dims[axis] = draft_small_size(draft, axis < 2 ? 2 : 9);
    draft_input(draft, 0, x, -9, 9);
    draft_input(draft, 1, SHAPE_OF(draft_small_size(draft, 3), REGION_VALUES), 0,
                (double)x.dims[3]);
    const tensor *rois = &draft->in[1];
    for (size_t i = 0; rois->data && i < tensor_count(rois); i += REGION_VALUES)
        element_set_real(rois->dtype, rois->data, i,
                         (double)rng_between(draft->rng, 0, x.dims[0] - 1));
}

const op_def onnx_max_roi_pool[] = ONNX_VERSIONS(
    (SINCE(1, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "MaxRoiPool",
    .summary = "The largest element in each bin of each region.",
    .notes = "The corners round to whole positions, and both lie inside the region. An empty bin "
             "gives 0, and NaN is passed over.",
    .verified = ONNX_RUNTIME_RUN, .meaning = "max_roi_pool",
    .inputs = PORTS({"X"}, {"rois", .doc = "[regions, 5]: the batch item, x1, y1, x2 and y2"}),
    .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs,
                   {ATTR(attrs, pooled_shape, ATTR_INTS), .min = 1, .max = INT32_MAX,
                    .samples = "2,2|1,1|3,2", .doc = "Bins down and across a region."},
                   {ATTR(attrs, spatial_scale, ATTR_F32), .fallback = "1", .samples = "1|0.5",
                    .doc = "Multiplies the corners, to give positions in X."}),
    .infer = infer, .prepare = prepare, .propose = propose);
