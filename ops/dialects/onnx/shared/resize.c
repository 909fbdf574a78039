/* Where each position of a resized axis comes from. Coordinates are computed in FP32, step by step
 * as in onnxruntime, since their last bit decides which neighbour is the nearest. */
#include "ops/dialects/onnx/shared/resize.h"

#include <math.h>

#include "ops/core/cancel.h"
#include "ops/core/room.h"
#include "ops/dialects/onnx/shared/resize_integers.h"
#include "ops/families/remap.h"
#include "ops/families/resample.h"
#include "ops/families/strided.h"

typedef struct {
    const resize_attrs *attrs;
    bool has_nearest_mode;
    resized_axis axes[MAX_RANK];
} resizing;

static float coordinate(const void *args, int axis, int64_t position)
{
    const resizing *r = args;
    const resized_axis *a = &r->axes[axis];
    const float x = (float)position, from = (float)a->from, to = (float)a->to;
    switch (r->attrs->coordinate_transformation_mode) {
    case AT_HALF_PIXEL:
        return (x + 0.5f) / a->scale - 0.5f;
    case AT_HALF_PIXEL_SYMMETRIC: {
        float offset = from / 2 * (1 - to / (a->scale * from));
        return (float)(offset + (x + 0.5) / a->scale - 0.5);
    }
    case AT_PYTORCH_HALF_PIXEL:
        return a->to > 1 ? (x + 0.5f) / a->scale - 0.5f : 0;
    case AT_ALIGN_CORNERS:
        return a->to > 1 ? x * (from - 1) / (to - 1) : 0;
    case AT_TF_CROP_AND_RESIZE:
        if (a->to == 1)
            return (float)(0.5 * (a->start + a->end) * (from - 1));
        return a->start * (from - 1) + x * (a->end - a->start) * (from - 1) / (to - 1);
    case AT_TF_HALF_PIXEL_FOR_NN:
        return (x + 0.5f) / a->scale;
    default:
        return x / a->scale;
    }
}

static axis_set changed_axes(const resizing *r, int rank)
{
    axis_set changed = 0;
    for (int axis = 0; axis < rank; axis++) {
        const resized_axis *a = &r->axes[axis];
        if (a->from != a->to || a->scale != 1 || a->start != 0 || a->end != 1)
            changed |= 1u << axis;
    }
    return changed;
}

/* NaN, which an absurd region can give, becomes 0. */
static int64_t clamped(double position, int64_t size)
{
    return position >= (double)size ? size - 1 : position > 0 ? (int64_t)position : 0;
}

static int64_t nearest(const void *args, int axis, int64_t position)
{
    const resizing *r = args;
    const double near_tie = 1e-6; /* onnxruntime takes anything this close to a half for a tie */
    double x = coordinate(r, axis, position);
    int old_pick = r->axes[axis].scale < 1 ? PICK_CEIL : PICK_FLOOR;
    switch (r->has_nearest_mode ? r->attrs->nearest_mode : old_pick) {
    case PICK_ROUND_PREFER_FLOOR:
        return clamped(ceil(x - 0.5 - near_tie), r->axes[axis].from);
    case PICK_ROUND_PREFER_CEIL:
        return clamped(floor(x + 0.5 + near_tie), r->axes[axis].from);
    case PICK_FLOOR:
        return clamped(floor(x), r->axes[axis].from);
    default:
        return clamped(ceil(x), r->axes[axis].from);
    }
}

/* A triangle, or Keys's cubic, at that distance from its centre. */
static double filter_at(const resize_attrs *attrs, double distance)
{
    const double d = fabs(distance), a = attrs->cubic_coeff_a;
    if (attrs->mode == RESIZE_LINEAR)
        return d < 1 ? 1 - d : 0;
    if (d <= 1)
        return ((a + 2) * d - (a + 3)) * d * d + 1;
    return d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

/* Below 1 where antialias widens the filter. */
static double narrowing(const resizing *r, int axis)
{
    return r->attrs->antialias ? fmin(r->axes[axis].scale, 1) : 1;
}

static bool reserve_filter(op_ctx *ctx, const resizing *r, int axis, axis_filter *f)
{
    double radius = (r->attrs->mode == RESIZE_LINEAR ? 1 : 2) / narrowing(r, axis);
    f->taps = 2 * (size_t)ceil(radius);
    f->sources = ctx_alloc(ctx, (size_t)r->axes[axis].to, f->taps * sizeof *f->sources);
    f->weights = ctx_alloc(ctx, (size_t)r->axes[axis].to, f->taps * sizeof *f->weights);
    return f->sources && f->weights;
}

/* A tap beyond the input takes the edge's value, or with exclude_outside has no weight. */
static void fill_taps(const resizing *r, int axis, int64_t position, const axis_filter *f,
                      pacer *pace)
{
    int64_t *sources = f->sources + (size_t)position * f->taps, size = r->axes[axis].from;
    double *weights = f->weights + (size_t)position * f->taps, total = 0;
    const double x = coordinate(r, axis, position), first = floor(x) + 1 - (double)f->taps / 2;
    for (size_t tap = 0; tap < f->taps; tap++) {
        if (!keep_going(pace, 1))
            return;
        double at = first + (double)tap;
        bool is_excluded = r->attrs->exclude_outside && (at < 0 || at >= (double)size);
        sources[tap] = clamped(at, size);
        weights[tap] = is_excluded ? 0 : filter_at(r->attrs, (at - x) * narrowing(r, axis));
        total += weights[tap];
    }
    if ((r->attrs->exclude_outside || r->attrs->antialias) && total != 0)
        for (size_t tap = 0; tap < f->taps; tap++)
            weights[tap] /= total;
}

static bool plan_interpolation(op_ctx *ctx, const op_node *node, const resizing *r,
                               axis_set changed, op_plan *plan)
{
    const int rank = node->in[0].shape.rank;
    axis_filter filters[MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        if (axis_in(axis, changed) && !reserve_filter(ctx, r, axis, &filters[axis]))
            return false;
    if (!check_room_for_outputs(ctx, node))
        return false;
    pacer pace = {ctx};
    for (int axis = 0; axis < rank; axis++)
        for (int64_t at = 0;
             axis_in(axis, changed) && at < r->axes[axis].to && keep_going(&pace, 0); at++)
            fill_taps(r, axis, at, &filters[axis], &pace);
    return ctx_check_time(ctx) && resample_plan(ctx, plan, filters);
}

/* A plan whose result is then overwritten wherever the region of interest leaves the input. */
typedef struct {
    op_plan inner;
    uint64_t value;                         /* one element */
    int64_t first[MAX_RANK], end[MAX_RANK]; /* the positions inside */
} extrapolation;

static bool fill_range(op_ctx *ctx, const tensor *out, const void *value, int axis, int64_t first,
                       int64_t end)
{
    strided_move move = {.extent = out->shape};
    move.origin[axis] = first;
    move.extent.dims[axis] = end - first;
    return strided_copy(ctx, &move, dtype_size(out->dtype), value, &out->shape, out->data);
}

static bool execute_and_extrapolate(op_ctx *ctx, const op_node *node, const void *state)
{
    const extrapolation *e = state;
    const tensor *out = &node->out[0];
    bool done = e->inner.execute(ctx, node, e->inner.state);
    for (int axis = 0; done && axis < out->shape.rank; axis++)
        done = fill_range(ctx, out, &e->value, axis, 0, e->first[axis]) &&
               fill_range(ctx, out, &e->value, axis, e->end[axis], out->shape.dims[axis]);
    return done;
}

static bool bound_inner_sums(op_ctx *ctx, const op_node *node, const void *state,
                             double *const *atols)
{
    const extrapolation *e = state;
    return e->inner.bound_sums(ctx, node, e->inner.state, atols);
}

static bool lies_outside(const resizing *r, int axis, int64_t position)
{
    float x = coordinate(r, axis, position);
    return x < 0 || x > (float)(r->axes[axis].from - 1);
}

static bool add_extrapolation(op_ctx *ctx, const op_node *node, const resizing *r, op_plan *plan)
{
    const dtype type = node->out[0].dtype;
    const double value = r->attrs->extrapolation_value;
    extrapolation e = {*plan};
    if (dtype_is_float(type))
        element_set_real(type, &e.value, 0, isnan(value) ? NAN : value);
    else if (type == DT_BOOL)
        element_set_bits(type, &e.value, 0, value != 0);
    else
        element_set_bits(type, &e.value, 0, (uint64_t)(int64_t)(fabs(value) < 0x1p63 ? value : 0));
    pacer pace = {ctx};
    for (int axis = 0; axis < node->out[0].shape.rank; axis++) {
        int64_t first = 0, end = r->axes[axis].to;
        while (first < end && lies_outside(r, axis, first) && keep_going(&pace, 1))
            first++;
        while (first < end && lies_outside(r, axis, end - 1) && keep_going(&pace, 1))
            end--;
        e.first[axis] = first;
        e.end[axis] = end;
    }
    *plan = (op_plan){ctx_copy(ctx, &e, sizeof e), execute_and_extrapolate,
                      .bound_sums = e.inner.bound_sums ? bound_inner_sums : NULL};
    return plan->state && ctx_check_time(ctx);
}

bool onnx_prepare_resize(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *in = &node->in[0], *out = &node->out[0];
    resizing r = {node->attrs, attr_find(node->def->attrs, "nearest_mode") != NULL};
    if (!onnx_resized_axes(ctx, node, r.axes))
        return false;
    const axis_set changed = changed_axes(&r, in->shape.rank);
    if (changed == 0 || tensor_count(out) == 0)
        return prepare_plain_copy(ctx, node, plan);
    if (r.attrs->mode != RESIZE_NEAREST && !dtype_is_float(in->dtype))
        return integer_resize_plan(ctx, node, plan, r.axes, coordinate, &r);
    remap map = {.from = in->shape, .to = out->shape};
    bool is_planned = r.attrs->mode == RESIZE_NEAREST
                          ? remap_list_sources(ctx, node, &map, changed, nearest, &r) &&
                                remap_plan(ctx, plan, &map)
                          : plan_interpolation(ctx, node, &r, changed, plan);
    return is_planned && (r.attrs->coordinate_transformation_mode != AT_TF_CROP_AND_RESIZE ||
                          add_extrapolation(ctx, node, &r, plan));
}
