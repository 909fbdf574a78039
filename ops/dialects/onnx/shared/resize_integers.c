#include "ops/dialects/onnx/shared/resize_integers.h"

#include <math.h>

#include "ops/core/cancel.h"
#include "ops/core/room.h"
#include "ops/families/strided.h"

enum { MOST_AXES = 3, WORK_PER_ELEMENT = 32 };
enum { WEIGHT_BITS = 10, WHOLE_WEIGHT = 1 << WEIGHT_BITS };

/* The two neighbours of a position on one axis. */
typedef struct {
    size_t offsets[2]; /* in elements of the input */
    float weights[2];  /* in fixed point, whole multiples of 2^-WEIGHT_BITS */
} neighbours;

/* The interpolated axes lie side by side, and are listed from the innermost. */
typedef struct {
    size_t count;
    size_t sizes[MOST_AXES]; /* in the output */
    const neighbours *neighbours[MOST_AXES];
    size_t inner, in_per_image; /* the elements within those axes; with them, in the input */
    bool is_fixed_point, fuses;
} interpolation;

typedef struct {
    float weight, value;
} corner;

/* Bit i of `which` picks the neighbour on axis i. */
static corner corner_at(const interpolation *p, const tensor *in, const neighbours *const *around,
                        size_t offset, size_t which)
{
    float weight = 1;
    for (size_t i = 0; i < p->count; i++) {
        weight *= around[i]->weights[which >> i & 1];
        offset += around[i]->offsets[which >> i & 1];
    }
    return (corner){weight, (float)tensor_integer(in, offset)};
}

static float sum_in_fp32(const corner *corners, size_t count, bool fuses)
{
    const corner a = corners[0], b = corners[1];
    float sum = fuses ? fmaf(a.weight, a.value, b.weight * b.value)
                      : a.weight * a.value + b.weight * b.value;
    for (const corner *c = corners + 2; c < corners + count; c++)
        sum = fuses ? fmaf(c->weight, c->value, sum) : sum + c->weight * c->value;
    return sum;
}

/* FP64 holds every step of the integer kernel exactly. */
static double exact_sum(const corner *corners, size_t count)
{
    double sum = 0;
    for (const corner *c = corners; c < corners + count; c++)
        sum += (double)c->weight * c->value;
    return sum;
}

static int64_t interpolate(const op_node *node, const interpolation *p, size_t index,
                           op_trace *trace)
{
    const neighbours *around[MOST_AXES];
    size_t rest = index / p->inner;
    for (size_t i = 0; i < p->count; i++) {
        around[i] = &p->neighbours[i][rest % p->sizes[i]];
        rest /= p->sizes[i];
    }
    corner corners[1 << MOST_AXES] = {0};
    const size_t count = (size_t)1 << p->count, offset = rest * p->in_per_image + index % p->inner;
    for (size_t i = 0; i < count; i++) {
        corners[i] = corner_at(p, node->in, around, offset, i);
        trace_f32(trace, "weight", corners[i].weight, "of neighbour %zu, which holds %.0f", i,
                  corners[i].value);
    }
    const double sum =
        p->is_fixed_point ? exact_sum(corners, count) : sum_in_fp32(corners, count, p->fuses);
    trace_f64(trace, "sum", sum, "of weight * neighbour, %s",
              p->is_fixed_point ? "exactly, with each axis's weights in 10 bits" : "in FP32");
    const dtype type = node->out->dtype;
    const int64_t code = (int64_t)fmin(fmax(sum, (double)dtype_min(type)), (double)dtype_max(type));
    trace_integer(trace, "truncated", code, "toward zero");
    return code;
}

typedef struct {
    const op_node *node;
    const interpolation *plan;
} job;

static void fill(void *state, size_t begin, size_t end, size_t worker)
{
    const job *j = state;
    const tensor *out = j->node->out;
    for (size_t i = begin; i < end; i++)
        element_set_bits(out->dtype, out->data, i,
                         (uint64_t)interpolate(j->node, j->plan, i, NULL));
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    return parallel_for(ctx, tensor_count(node->out), WORK_PER_ELEMENT, fill, &(job){node, state});
}

static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    interpolate(node, state, index, trace);
}

static neighbours neighbours_at(float x, int64_t size, size_t stride, bool is_fixed_point)
{
    x = fminf(fmaxf(x, 0), (float)(size - 1));
    if (is_fixed_point)
        x = floorf(x * WHOLE_WEIGHT) / WHOLE_WEIGHT;
    const size_t low = smaller((size_t)x, (size_t)size - 1);
    if (low == (size_t)size - 1)
        return (neighbours){{low * stride, low * stride}, {0.5f, 0.5f}};
    return (neighbours){{low * stride, (low + 1) * stride}, {(float)(low + 1) - x, x - (float)low}};
}

/* Those of an image or a volume. An image has its channels last if its second axis is scaled. */
static bool choose_axes(const resized_axis *axes, int rank, int *first, int *end)
{
    const bool has_channels_last = rank == 4 && axes[1].scale != 1;
    *first = rank < 4 ? 0 : has_channels_last ? 1 : 2;
    *end = has_channels_last ? rank - 1 : rank;
    for (int axis = 0; axis < rank; axis++)
        if ((axis < *first || axis >= *end) &&
            (axes[axis].scale != 1 || axes[axis].from != axes[axis].to))
            return false;
    return rank >= 2 && *end - *first <= MOST_AXES;
}

static bool interpolates_integers(const resize_attrs *attrs, dtype type)
{
    return dtype_in(type, ON_I8 | ON_U8 | ON_I32) && attrs->mode == RESIZE_LINEAR &&
           !attrs->antialias && attrs->coordinate_transformation_mode != AT_TF_CROP_AND_RESIZE;
}

bool integer_resize_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const resized_axis *axes,
                         resize_coordinate *coordinate, const void *args)
{
    const shape *in = &node->in->shape;
    int first, end;
    if (!interpolates_integers(node->attrs, node->in->dtype) ||
        !choose_axes(axes, in->rank, &first, &end))
        return fail_key(ctx, ERR_UNSUPPORTED, "/attributes", "mode",
                        "opserve interpolates integers only linearly, in INT8, UINT8 or INT32 "
                        "images and volumes, without antialias or cropping; give floats, or the "
                        "mode nearest");
    if (shape_equal(in, &node->out->shape))
        return prepare_plain_copy(ctx, node, plan);
    if (!check_room_for_outputs(ctx, node))
        return false;
    interpolation p = {.inner = shape_product(in, end, in->rank),
                       .in_per_image = shape_product(in, first, in->rank),
                       .is_fixed_point = end < in->rank && node->in->dtype != DT_I32,
                       .fuses = arithmetic_base(&node->arithmetic)->fuses_multiply_add};
    pacer pace = {ctx};
    for (int axis = end - 1; axis >= first; axis--, p.count++) {
        const resized_axis *a = &axes[axis];
        const size_t stride = shape_product(in, axis + 1, in->rank);
        neighbours *table = ctx_alloc(ctx, (size_t)a->to, sizeof *table);
        if (!table)
            return false;
        for (int64_t at = 0; at < a->to && keep_going(&pace, 1); at++)
            table[at] = neighbours_at(a->scale == 1 ? (float)at : coordinate(args, axis, at),
                                      a->from, stride, p.is_fixed_point);
        p.sizes[p.count] = (size_t)a->to;
        p.neighbours[p.count] = table;
    }
    *plan = (op_plan){ctx_copy(ctx, &p, sizeof p), execute, trace_one};
    return plan->state && ctx_check_time(ctx);
}
