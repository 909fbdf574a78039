#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/interpolation.h"
#include "ops/families/shape_rules.h"

enum { X, ROIS, BATCH_INDICES };
enum { AVERAGE, MAXIMUM };
enum { OUTPUT_HALF_PIXEL, HALF_PIXEL }; /* opset 10 lacks the attribute, and has the first */
enum { CORNERS = 4, USUAL_SAMPLES = 4 };

typedef struct {
    int mode, coordinate_transformation_mode;
    int64_t output_height, output_width, sampling_ratio;
    float spatial_scale;
} attrs;

static double terms_of(const attrs *a)
{
    const double ratio = (double)a->sampling_ratio;
    return CORNERS * (ratio > 0 ? ratio * ratio : USUAL_SAMPLES);
}

/* A region along one axis. Its steps round as onnxruntime's do, since they decide `samples`. */
typedef struct {
    double start, bin, samples; /* `samples` is for each bin */
} region_axis;

/* `axis` is 0 for the height and 1 for the width. */
static region_axis axis_of(const op_node *node, size_t region, int axis)
{
    const attrs *a = node->attrs;
    const dtype type = node->in[X].dtype;
    const double shift = a->coordinate_transformation_mode == HALF_PIXEL ? 0.5 : 0;
    double ends[2];
    for (size_t i = 0; i < 2; i++) {
        const double corner = tensor_real(&node->in[ROIS], region * CORNERS + 2 * i + (axis == 0));
        ends[i] = in_lane(type, in_lane(type, corner * a->spatial_scale) - shift);
    }
    const double length = in_lane(type, ends[1] - ends[0]);
    const double bins = (double)(axis == 0 ? a->output_height : a->output_width);
    const double bin = in_lane(type, (shift == 0 && length < 1 ? 1 : length) / bins);
    return (region_axis){ends[0], bin,
                         a->sampling_ratio > 0 ? (double)a->sampling_ratio : ceil(bin)};
}

/* For regions whose values are known. */
static double work_of(const op_node *node)
{
    const shape *y = &node->out[0].shape;
    double samples = 0;
    for (size_t region = 0; region < (size_t)y->dims[0]; region++) {
        const region_axis rows = axis_of(node, region, 0), columns = axis_of(node, region, 1);
        if (isfinite(rows.bin + columns.bin))
            samples += fmax(rows.samples, 1) * fmax(columns.samples, 1);
    }
    return CORNERS * samples * (double)shape_product(y, 1, y->rank);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    const tensor *x = &node->in[X], *rois = &node->in[ROIS];
    if (!require_layout(ctx, x, 4, "[batch, channels, height, width]") ||
        !require_shaped(ctx, rois, SHAPE_OF(SIZE_UNKNOWN, CORNERS), "[regions, 4]"))
        return false;
    if (size_on(x, 2) == 0 || size_on(x, 3) == 0)
        return fail_shape(ctx, x, "X has shape %s; give something to sample",
                          shape_phrase(&x->shape).text);
    node->out[0].shape =
        SHAPE_OF(size_on(rois, 0), size_on(x, 1), a->output_height, a->output_width);
    points_estimate(node, terms_of(a));
    if (rois->data)
        node->work = work_of(node);
    return require_shaped(ctx, &node->in[BATCH_INDICES], SHAPE_OF(size_on(rois, 0)), "[regions]");
}

static bool check_regions(op_ctx *ctx, const op_node *node, const void *args, const void **surveyed)
{
    for (size_t region = 0; region < (size_t)node->out[0].shape.dims[0]; region++) {
        const region_axis rows = axis_of(node, region, 0), columns = axis_of(node, region, 1);
        if (!isfinite(rows.start + rows.bin + columns.start + columns.bin))
            return fail_data(ctx, &node->in[ROIS], "region %zu is not finite; give numbers",
                             region);
    }
    return ctx_check_work(ctx, work_of(node)) &&
           require_integers_within(ctx, &node->in[BATCH_INDICES], 0, node->in[X].shape.dims[0] - 1);
}

/* A sample within one element of X takes the edge's value. */
static neighbours neighbours_at(const point *p, const region_axis *r, int axis, int64_t sample)
{
    const dtype type = p->node->in[X].dtype;
    const double size = (double)p->node->in[X].shape.dims[2 + axis];
    const double bin_start =
        in_lane(type, r->start + in_lane(type, (double)p->at[2 + axis] * r->bin));
    const double within =
        in_lane(type, in_lane(type, ((double)sample + 0.5) * r->bin) / r->samples);
    const double position = in_lane(type, bin_start + within);
    if (position < -1 || position > size)
        return (neighbours){1, {-1}};
    return linear_neighbours(fmin(fmax(position, 0), size - 1), (int64_t)size);
}

static real_sum largest_corner(const tensor *x, size_t plane, const neighbours axes[2])
{
    real_sum largest = {-INFINITY};
    for (int64_t row = 0; row < axes[0].count; row++) {
        for (int64_t column = 0; column < axes[1].count; column++) {
            const neighbours corner[] = {
                {1, {axes[0].positions[row]}, {axes[0].weights[row]}},
                {1, {axes[1].positions[column]}, {axes[1].weights[column]}}};
            const real_sum term = interpolate(x, plane, corner);
            largest = term.value > largest.value ? term : largest;
        }
    }
    return largest;
}

static real_sum pooled(const point *p)
{
    const tensor *x = &p->node->in[X];
    const bool averages = ((const attrs *)p->node->attrs)->mode == AVERAGE;
    const size_t region = (size_t)p->at[0];
    const region_axis rows = axis_of(p->node, region, 0), columns = axis_of(p->node, region, 1);
    const int64_t item = tensor_integer(&p->node->in[BATCH_INDICES], region);
    const size_t plane = (size_t)(item * x->shape.dims[1] + p->at[1]);
    real_sum result = {0};
    for (int64_t i = 0; (double)i < rows.samples && keep_going(p->pace, 1); i++) {
        for (int64_t k = 0; (double)k < columns.samples && keep_going(p->pace, CORNERS); k++) {
            const neighbours axes[] = {neighbours_at(p, &rows, 0, i),
                                       neighbours_at(p, &columns, 1, k)};
            const real_sum sample = (averages ? interpolate : largest_corner)(x, plane, axes);
            if (averages)
                add_scaled(&result, 1 / (rows.samples * columns.samples), sample);
            else if (i + k == 0 || sample.value > result.value)
                result = sample;
        }
    }
    return result;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return points_plan(ctx, plan, &(point_spec){pooled, check_regions, terms_of(node->attrs)});
}

static void propose(op_draft *draft)
{
    shape x = {4};
    for (int axis = 0; axis < x.rank; axis++)
        x.dims[axis] = draft_small_size(draft, axis < 2 ? 2 : 9);
    const int64_t regions = draft_small_size(draft, 3);
    draft_input(draft, X, x, -9, 9);
    draft_input(draft, BATCH_INDICES, SHAPE_OF(regions), 0, (double)x.dims[0] - 1);
    draft_input(draft, ROIS, SHAPE_OF(regions, CORNERS), 0, 3);
    const tensor *rois = &draft->in[ROIS];
    for (size_t i = 0; rois->data && i < tensor_count(rois); i++)
        if (i % CORNERS >= 2)
            element_set_real(rois->dtype, rois->data, i, 3 + 2 * tensor_real(rois, i));
}

#define SIZE(field, doc_)                                                                          \
    {                                                                                              \
        ATTR(attrs, field, ATTR_INT), .fallback = "1", .min = 1, .max = INT32_MAX,                 \
                                      .samples = "2|1|3", .doc = (doc_)                            \
    }
#define COMMON_ATTRS                                                                               \
    {ATTR(attrs, mode, ATTR_ENUM), .names = NAMES("avg", "max"), .fallback = "avg",                \
     .doc = "How a bin's samples are combined."},                                                  \
        SIZE(output_height, "Bins down a region."), SIZE(output_width, "Bins across it."),         \
        {ATTR(attrs, sampling_ratio, ATTR_INT), .fallback = "0", .max = INT32_MAX,                 \
         .samples = "2|0|1",                                                                       \
         .doc = "Samples along each side of a bin; 0 for its length, rounded up."},                \
    {                                                                                              \
        ATTR(attrs, spatial_scale, ATTR_F32),                                                      \
            .fallback = "1", .samples = "1|0.5|0.3",                                               \
            .doc = "Multiplies the corners, to give positions in X."                               \
    }

const op_def onnx_roi_align[] = ONNX_VERSIONS(
    (SINCE(10, ON_IEEE_FLOATS, .attrs = ATTRS(attrs, COMMON_ATTRS)), SINCE(16, ON_IEEE_FLOATS),
     SINCE(22, ON_FLOATS)),
    .name = "RoiAlign", .summary = "Pools bilinear samples from each bin of each region.",
    .notes = "As in onnxruntime and ONNX's evaluator, max takes the largest weighted neighbour of "
             "any sample, not the largest sample. The samples are blended in FP64.",
    .verified = ONNX_VERIFIED, .meaning = "roi_align",
    .inputs =
        PORTS({"X"}, {"rois", .doc = "[regions, 4]: x1, y1, x2 and y2"}, {"batch_indices", TYPE_U}),
    .outputs = PORTS({"Y"}), .types[TYPE_U].accepted = ON_I64,
    .attrs = ATTRS(attrs, COMMON_ATTRS,
                   {ATTR(attrs, coordinate_transformation_mode, ATTR_ENUM),
                    .names = NAMES("output_half_pixel", "half_pixel"), .fallback = "half_pixel",
                    .doc = "half_pixel takes 0.5 from the corners. The other gives each side at "
                           "least length 1."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
