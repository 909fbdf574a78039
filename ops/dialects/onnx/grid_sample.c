#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/interpolation.h"
#include "ops/families/shape_rules.h"

enum { LINEAR, NEAREST, CUBIC };
enum { ZEROS, BORDER, REFLECTION };
enum { FIRST_OPSET_WITH_ANY_RANK = 20 };

typedef struct {
    int mode, padding_mode;
    bool align_corners;
} attrs;

static double terms_of(const op_node *node)
{
    const int mode = ((const attrs *)node->attrs)->mode;
    const int bits_per_axis = mode == NEAREST ? 0 : mode == LINEAR ? 1 : 2;
    return ldexp(1, bits_per_axis * (node->out[0].shape.rank - 2));
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[0], *grid = &node->in[1];
    const bool is_planar = node->opset < FIRST_OPSET_WITH_ANY_RANK;
    if (!require_rank_between(ctx, x, is_planar ? 4 : 3, is_planar ? 4 : MAX_RANK))
        return false;
    const int rank = x->shape.rank;
    if (rank == RANK_UNKNOWN)
        return true;
    if (!require_rank_between(ctx, grid, rank, rank))
        return false;
    shape wanted = {rank, {x->shape.dims[0]}}, *y = &node->out[0].shape;
    *y = x->shape;
    for (int axis = 2; axis < rank; axis++) {
        if (x->shape.dims[axis] == 0)
            return fail_shape(ctx, x, "X has size 0 on axis %d; give something to sample", axis);
        y->dims[axis] = wanted.dims[axis - 1] = size_on(grid, axis - 1);
    }
    wanted.dims[rank - 1] = rank - 2;
    points_estimate(node, terms_of(node));
    return require_shaped(ctx, grid, wanted, "[batch, output sizes..., spatial rank]");
}

/* From -1 to 1 across the axis, into positions. Which neighbour is nearest depends on each step's
 * rounding, so these are onnxruntime's steps. */
static double position_of(const attrs *a, dtype type, double normalized, int64_t size)
{
    const double shifted = in_lane(type, normalized + 1);
    if (a->align_corners)
        return in_lane(type, shifted / 2 * (double)(size - 1));
    return in_lane(type, in_lane(type, shifted * (double)size) - 1) / 2;
}

/* Where a whole position reads, after padding; -1 for a zero. */
static int64_t padded(const attrs *a, double position, int64_t size)
{
    const double last = (double)(size - 1);
    if (position >= 0 && position <= last)
        return (int64_t)position;
    if (a->padding_mode == ZEROS)
        return -1;
    if (a->padding_mode == BORDER || size == 1)
        return position < 0 ? 0 : size - 1;
    const double margin = a->align_corners ? 0 : 0.5, span = last + 2 * margin;
    const double folded = fmod(fabs(position + margin), 2 * span);
    return (int64_t)fmin(fmax(fmin(folded, 2 * span - folded) - margin, 0), last);
}

/* Keys' kernel, with a coefficient of -0.75. */
static double cubic_weight(double distance)
{
    const double a = -0.75, d = fabs(distance);
    return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : ((a * d - 5 * a) * d + 8 * a) * d - 4 * a;
}

static neighbours neighbours_of(const attrs *a, double position, int64_t size)
{
    if (!isfinite(position))
        return (neighbours){1, {-1}, {NAN}};
    if (a->mode == NEAREST)
        return (neighbours){1, {padded(a, nearbyint(position), size)}, {1}};
    neighbours found = {a->mode == LINEAR ? 2 : 4};
    const double below = floor(position), fraction = position - below;
    for (int i = 0; i < found.count; i++) {
        const int step = a->mode == LINEAR ? i : i - 1;
        found.positions[i] = padded(a, below + step, size);
        found.weights[i] =
            a->mode == LINEAR ? 1 - fabs(fraction - step) : cubic_weight(fraction - step);
    }
    return found;
}

static real_sum sample(const point *p)
{
    const attrs *a = p->node->attrs;
    const tensor *x = &p->node->in[0], *grid = &p->node->in[1];
    const int rank = x->shape.rank - 2;
    const size_t area = shape_product(&p->node->out[0].shape, 2, x->shape.rank);
    const size_t first = ((size_t)p->at[0] * area + p->index % area) * (size_t)rank;
    neighbours axes[MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        const int64_t size = x->shape.dims[2 + axis];
        const double normalized = tensor_real(grid, first + (size_t)(rank - 1 - axis));
        axes[axis] = neighbours_of(a, position_of(a, grid->dtype, normalized, size), size);
    }
    return interpolate(x, p->index / area, axes);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return points_plan(ctx, plan, &(point_spec){sample, .terms = terms_of(node)});
}

static void propose(op_draft *draft)
{
    const int rank = draft->is_example || !rng_one_in(draft->rng, 4) ? 4 : 5;
    shape x = {rank}, grid = {rank};
    for (int axis = 0; axis < rank; axis++) {
        x.dims[axis] = draft_small_size(draft, axis < 2 ? 2 : 6);
        grid.dims[axis] = draft_small_size(draft, 4);
    }
    grid.dims[0] = x.dims[0];
    grid.dims[rank - 1] = rank - 2;
    draft->in[1].dtype = draft->in[0].dtype;
    const double reach = rng_one_in(draft->rng, 3) ? 4 : 1.25;
    draft_input(draft, 0, x, -9, 9);
    draft_input(draft, 1, grid, -reach, reach);
}

#define ATTRS_WITH(linear, cubic)                                                                  \
    .attrs = ATTRS(attrs,                                                                          \
                   {ATTR(attrs, mode, ATTR_ENUM), .names = NAMES(linear, "nearest", cubic),        \
                    .fallback = (linear), .doc = "How the neighbours are blended."},               \
                   {ATTR(attrs, padding_mode, ATTR_ENUM),                                          \
                    .names = NAMES("zeros", "border", "reflection"), .fallback = "zeros",          \
                    .doc = "What a neighbour outside X holds."},                                   \
                   {ATTR(attrs, align_corners, ATTR_BOOL), .fallback = "0",                        \
                    .doc = "-1 and 1 are the centres of the outer elements, not their edges."})

const op_def onnx_grid_sample[] = ONNX_VERSIONS(
    (SINCE(16, ON_IEEE_FLOATS, ATTRS_WITH("bilinear", "bicubic")), SINCE(20, ON_IEEE_FLOATS),
     SINCE(22, ON_FLOATS, .types[TYPE_U].accepted = ON_BF16)),
    .name = "GridSample", .summary = "X, sampled at each point of grid.",
    .notes = "A point's coordinates are for the last axis first, and run from -1 to 1. They become "
             "positions in FP32, or FP64 for FP64, and the blend is in FP64. With nearest, a tie "
             "goes to the even position. A point that is not finite gives NaN.",
    .verified = ONNX_VERIFIED, .meaning = "grid_sample",
    .inputs = PORTS({"X", .doc = "[batch, channels, spatial...]"},
                    {"grid", TYPE_U, .doc = "[batch, output sizes..., spatial rank]"}),
    .outputs = PORTS({"Y"}), .types[TYPE_U].accepted = ON_IEEE_FLOATS,
    .lacks = LACKS({{ON_BOOL | ON_INTEGERS}}), ATTRS_WITH("linear", "cubic"),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
