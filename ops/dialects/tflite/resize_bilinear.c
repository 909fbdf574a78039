#include <inttypes.h>
#include <math.h>

#include "ops/core/cancel.h"
#include "ops/core/room.h"
#include "ops/dialects/tflite/shared/computed_shape.h"
#include "ops/dialects/tflite/shared/resize.h"
#include "ops/families/sum_error.h"
#include "ops/kernels/nan.h"

enum { USUAL_FRACTION_BITS = 10 };

typedef struct {
    const neighbours *rows, *columns;
    bilinear_rules rules;
    bool is_fixed; /* the blend is in fixed point */
    bool is_fused; /* a multiplication and an addition round once */
} bilinear;

/* Upper left, lower left, upper right, lower right. */
enum { CORNERS = 4 };

static neighbours real_neighbours(const op_node *node, int axis, int64_t position)
{
    float step = tflite_resize_step(node, axis);
    float at = ((const resize_options *)node->attrs)->half_pixel_centers
                   ? arithmetic_multiply_add(&node->arithmetic, (float)position + 0.5f, step, -0.5f)
                   : (float)position * step;
    int64_t low = at > 0 ? (int64_t)at : 0;
    return (neighbours){low, (int64_t)ceilf(at), .fraction = at - (float)low};
}

static neighbours fixed_neighbours(const op_node *node, int axis, int64_t position)
{
    const resize_options *o = node->attrs;
    bool aligns = o->align_corners && node->out[0].shape.dims[axis] > 1;
    int64_t from = node->in[0].shape.dims[axis] - aligns,
            to = node->out[0].shape.dims[axis] - aligns;
    const int64_t one = 1 << USUAL_FRACTION_BITS;
    int64_t step = (one * from + to / 2) / to;
    int64_t at = position * step + (o->half_pixel_centers ? step / 2 - one / 2 : 0);
    return (neighbours){at / one, (at + one - 1) / one, .fixed_fraction = (int32_t)(at % one)};
}

static bool find_neighbours(op_ctx *ctx, const op_node *node, const bilinear *b, int axis,
                            neighbours *all)
{
    int64_t from = node->in[0].shape.dims[axis], to = node->out[0].shape.dims[axis];
    neighbour_finder *find = b->is_fixed ? fixed_neighbours : real_neighbours;
    if (b->rules.find_neighbours)
        find = b->rules.find_neighbours;
    pacer pace = {ctx};
    /* Backward, since it is the last positions that may be refused. */
    for (int64_t i = to - 1; i >= 0 && keep_going(&pace, 1); i--) {
        all[i] = find(node, axis, i);
        all[i].high = all[i].high < from ? all[i].high : from - 1;
        if (all[i].low >= from)
            return fail_key(ctx, ERR_UNSUPPORTED, node->in[1].path, "data",
                            "from size %" PRId64 " to %" PRId64 " the kernel's rounded step reads "
                            "past the input on axis %d; give another size",
                            from, to, axis);
    }
    return ctx_check_time(ctx);
}

static bool list_neighbours(op_ctx *ctx, const op_node *node, bilinear *b)
{
    const int64_t *to = node->out[0].shape.dims;
    neighbours *rows = ctx_alloc(ctx, (size_t)to[1], sizeof *rows);
    neighbours *columns = ctx_alloc(ctx, (size_t)to[2], sizeof *columns);
    b->rows = rows;
    b->columns = columns;
    return rows && columns && check_room_for_outputs(ctx, node) &&
           find_neighbours(ctx, node, b, 1, rows) && find_neighbours(ctx, node, b, 2, columns);
}

/* The order in which clang fuses that sum. */
static float blend_fused(const float v[CORNERS], float y, float x)
{
    const float upper = fmaf(v[0], (1 - y) * (1 - x), v[2] * ((1 - y) * x));
    return fmaf(v[3], y * x, fmaf(v[1], y * (1 - x), upper));
}

static inline float blend_real(const bilinear *b, const float v[CORNERS], float y, float x)
{
    if (b->rules.multiplies_weights_first && b->is_fused)
        return blend_fused(v, y, x);
    if (b->rules.multiplies_weights_first)
        return v[0] * ((1 - y) * (1 - x)) + v[2] * ((1 - y) * x) + v[1] * (y * (1 - x)) +
               v[3] * (y * x);
    return v[0] * (1 - y) * (1 - x) + v[1] * y * (1 - x) + v[2] * (1 - y) * x + v[3] * y * x;
}

static inline int64_t blend_fixed(const bilinear *b, const int64_t v[CORNERS], int64_t y, int64_t x)
{
    const int64_t one = (int64_t)1 << b->rules.fraction_bits;
    return (v[0] * (one - y) + v[1] * y) * (one - x) + (v[2] * (one - y) + v[3] * y) * x;
}

typedef struct {
    const neighbours *row, *column;
    size_t corners[CORNERS]; /* in the input, at channel 0 */
} pixel;

static pixel pixel_at(const op_node *node, const bilinear *b, size_t index)
{
    const int64_t *from = node->in[0].shape.dims, *to = node->out[0].shape.dims;
    int64_t line = (int64_t)index / to[2];
    pixel p = {&b->rows[line % to[1]], &b->columns[(int64_t)index % to[2]]};
    for (int i = 0; i < CORNERS; i++) {
        int64_t y = i % 2 ? p.row->high : p.row->low, x = i / 2 ? p.column->high : p.column->low;
        p.corners[i] = (size_t)(((line / to[1] * from[1] + y) * from[2] + x) * from[3]);
    }
    return p;
}

typedef struct {
    const op_node *node;
    const bilinear *plan;
} resize_job;

/* NOLINTBEGIN(bugprone-macro-parentheses): T and Wide are types */
#define RESIZE_TASK(name, T, Wide, formula)                                                        \
    static void name(void *state, size_t begin, size_t end, size_t worker)                         \
    {                                                                                              \
        const resize_job *job = state;                                                             \
        const bilinear b = *job->plan;                                                             \
        const T *in = job->node->in[0].data;                                                       \
        size_t channels = (size_t)job->node->in[0].shape.dims[3];                                  \
        for (size_t index = begin; index < end; index++) {                                         \
            pixel p = pixel_at(job->node, &b, index);                                              \
            const neighbours y = *p.row, x = *p.column;                                            \
            T *out = (T *)job->node->out[0].data + index * channels;                               \
            for (size_t c = 0; c < channels; c++) {                                                \
                const Wide v[] = {in[p.corners[0] + c], in[p.corners[1] + c],                      \
                                  in[p.corners[2] + c], in[p.corners[3] + c]};                     \
                out[c] = (T)(formula);                                                             \
            }                                                                                      \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define FIXED_FORMULA                                                                              \
    shift_right(blend_fixed(&b, v, y.fixed_fraction, x.fixed_fraction), 2 * b.rules.fraction_bits, \
                b.rules.rounding)
RESIZE_TASK(resize_f32, float, float, settled_f32(blend_real(&b, v, y.fraction, x.fraction) + 0.0f))
RESIZE_TASK(resize_u8, uint8_t, float, blend_real(&b, v, y.fraction, x.fraction) + 0.5f)
RESIZE_TASK(resize_u8_fixed, uint8_t, int64_t, FIXED_FORMULA)
RESIZE_TASK(resize_i8, int8_t, int64_t, FIXED_FORMULA)
RESIZE_TASK(resize_i16, int16_t, int64_t, FIXED_FORMULA)

static bool resize_with(op_ctx *ctx, const op_node *node, const bilinear *b, parallel_task *task)
{
    const shape *to = &node->out[0].shape;
    return parallel_for(ctx, shape_product(to, 0, 3), 16 * (size_t)to->dims[3], task,
                        &(resize_job){node, b});
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    static parallel_task *const tasks[DT_COUNT] = {
        [DT_F32] = resize_f32, [DT_U8] = resize_u8, [DT_I8] = resize_i8, [DT_I16] = resize_i16};
    const dtype type = node->out[0].dtype;
    const bool is_fixed = ((const bilinear *)state)->is_fixed;
    return resize_with(ctx, node, state, type == DT_U8 && is_fixed ? resize_u8_fixed : tasks[type]);
}

/* A weight's own error does not shrink with the weight, so each of the four pixels counts in full.
 */
RESIZE_TASK(add_corners, float, float, ((void)x, (void)y, v[0] + v[1] + v[2] + v[3]))

static bool execute_unweighted(op_ctx *ctx, const op_node *node, const void *state)
{
    return resize_with(ctx, node, state, add_corners);
}

static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    return bound_linear_sums(ctx, node, &(op_plan){state, execute_unweighted}, CORNERS, atols[0]);
}

static void trace(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    const bilinear *b = state;
    const tensor *in = &node->in[0];
    size_t channels = (size_t)in->shape.dims[3];
    pixel p = pixel_at(node, b, index / channels);
    float reals[CORNERS];
    int64_t codes[CORNERS];
    for (int i = 0; i < CORNERS; i++) {
        trace_element(steps, in, p.corners[i] + index % channels);
        reals[i] = (float)tensor_real(in, p.corners[i] + index % channels);
        codes[i] = in->dtype == DT_F32 ? 0 : (int64_t)reals[i];
    }
    if (b->is_fixed) {
        const int bits = b->rules.fraction_bits;
        int64_t sum = blend_fixed(b, codes, p.row->fixed_fraction, p.column->fixed_fraction);
        trace_integer(steps, "row_fraction", p.row->fixed_fraction, "in %dths of a pixel",
                      1 << bits);
        trace_integer(steps, "column_fraction", p.column->fixed_fraction, "in %dths of a pixel",
                      1 << bits);
        trace_integer(steps, "weighted_sum", sum, "of the four codes");
        trace_integer(steps, "output", shift_right(sum, 2 * bits, b->rules.rounding),
                      "divided by 2^%d, rounding %s", 2 * bits, rounding_names[b->rules.rounding]);
        return;
    }
    float sum = blend_real(b, reals, p.row->fraction, p.column->fraction);
    trace_f32(steps, "row_fraction", p.row->fraction, "from the upper pixels");
    trace_f32(steps, "column_fraction", p.column->fraction, "from the left pixels");
    trace_f32(steps, "weighted_sum", sum, "of the four pixels");
    if (in->dtype == DT_U8)
        trace_integer(steps, "output", (int64_t)(sum + 0.5f), "plus 0.5, truncated");
}

/* The optimized UINT8 kernel has a fixed-point path of its own for this one shape. */
static bool is_eightfold(const op_node *node)
{
    const int64_t *from = node->in[0].shape.dims, *to = node->out[0].shape.dims;
    return node->in[0].dtype == DT_U8 &&
           ((const resize_options *)node->attrs)->half_pixel_centers && from[3] % 8 == 0 &&
           to[1] == 8 * from[1] && to[2] == 8 * from[2];
}

bool tflite_bilinear_plan(op_ctx *ctx, const op_node *node, op_plan *plan, bilinear_rules rules)
{
    if (rules.multiplies_weights_first && is_eightfold(node))
        return fail_key(ctx, ERR_UNSUPPORTED, node->in[1].path, "data",
                        "opserve lacks the optimized kernel that enlarges UINT8 eightfold; use "
                        "tflite.RESIZE_BILINEAR with the reference arithmetic");
    const dtype_set fixed = rules.fraction_bits > 0 ? ON_INTEGERS : ON_SIGNED;
    bilinear b = {.rules = rules,
                  .is_fixed = dtype_in(node->in[0].dtype, fixed),
                  .is_fused = arithmetic_base(&node->arithmetic)->fuses_multiply_add};
    if (rules.fraction_bits == 0)
        b.rules.fraction_bits = USUAL_FRACTION_BITS;
    if (rules.rounding == ROUND_NATIVE)
        b.rules.rounding = ROUND_HALF_AWAY;
    if (tensor_count(&node->out[0]) > 0 && !list_neighbours(ctx, node, &b))
        return false;
    *plan = (op_plan){ctx_copy(ctx, &b, sizeof b), execute, trace, bound_sums};
    return plan->state != NULL;
}

bool tflite_infer_bilinear(op_ctx *ctx, op_node *node)
{
    const resize_options *o = node->attrs;
    if (o->align_corners && o->half_pixel_centers)
        return fail_attribute(ctx, "align_corners",
                              "align_corners and half_pixel_centers are both true; give one");
    return tflite_infer_resize(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return tflite_bilinear_plan(ctx, node, plan, (bilinear_rules){0});
}

const op_def tflite_resize_bilinear[] = {
    {
        .name = "RESIZE_BILINEAR",
        TFLITE_RESIZE(COMPUTED_SHAPE_ATTR(resize_options)),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_CODES, .may_be_quantized = TFLITE_CODES},
        .summary = "Resizes images by blending the four nearest pixels.",
        .notes = "It works on raw codes. UINT8 is blended in FP32, with ties upward; the optimized "
                 "kernel multiplies the two weights first. INT8 and INT16 use positions with 10 "
                 "fractional bits, and ties go away from zero, or upward with single rounding. To "
                 "double an FP32 image, the optimized kernel halves sums instead, so its "
                 "infinities and NaN differ from opserve's.",
        .verified = TFLITE_RUN,
        .meaning = "resize_bilinear",
        .tolerance = BY_TERMS(1e-6),
        .infer = tflite_infer_bilinear,
        .prepare = prepare,
    },
    {0},
};
