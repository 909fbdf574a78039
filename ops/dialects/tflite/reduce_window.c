#include <inttypes.h>

#include "ops/core/cancel.h"
#include "ops/dialects/tflite/shared/moves.h"

enum { INPUT, START, SIZES, STRIDES, DILATIONS };
enum { REDUCE_ADD = 1, REDUCE_MUL, REDUCE_MINIMUM, REDUCE_MAXIMUM, REDUCE_ALL, REDUCE_ANY };
enum { HIGHEST_RANK = 6 };

typedef struct {
    int reduce_function;
} attrs;

static bool check_list(op_ctx *ctx, const tensor *list, int rank)
{
    if (!require_shape(ctx, list, &(shape){1, {rank}}, "one for each axis of input"))
        return false;
    for (size_t i = 0; list->data && i < (size_t)rank; i++)
        if (tensor_integer(list, i) < 1 || tensor_integer(list, i) > INT32_MAX)
            return fail_data(ctx, list, "%s holds %" PRId64 "; give 1 to %d", list->name,
                             tensor_integer(list, i), INT32_MAX);
    return true;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    shape *out = &node->out[0].shape;
    *out = in[INPUT].shape;
    if (!require_rank_between(ctx, &in[INPUT], 1, HIGHEST_RANK) ||
        !require_one_element(ctx, &in[START]))
        return false;
    for (size_t i = SIZES; out->rank != RANK_UNKNOWN && i <= DILATIONS; i++)
        if (!check_list(ctx, &in[i], out->rank))
            return false;
    double window = 1;
    for (int axis = 0; axis < out->rank; axis++) {
        int64_t *size = &out->dims[axis];
        if (*size == SIZE_UNKNOWN || !in[SIZES].data || !in[STRIDES].data || !in[DILATIONS].data) {
            *size = SIZE_UNKNOWN;
            continue;
        }
        const int64_t taps = tensor_integer(&in[SIZES], (size_t)axis);
        const int64_t span = (taps - 1) * tensor_integer(&in[DILATIONS], (size_t)axis) + 1;
        *size = *size < span ? 0 : (*size - span) / tensor_integer(&in[STRIDES], (size_t)axis) + 1;
        window *= (double)taps;
    }
    node->work = window * (double)shape_count(out);
    return true;
}

static double combine_reals(int function, dtype type, double total, double x)
{
    switch (function) {
    case REDUCE_ADD:
        return type == DT_F32 ? (float)total + (float)x : total + x;
    case REDUCE_MUL:
        return type == DT_F32 ? (float)total * (float)x : total * x;
    case REDUCE_MINIMUM:
        return total <= x ? total : x;
    case REDUCE_MAXIMUM:
        return total >= x ? total : x;
    case REDUCE_ALL:
        return total != 0 && x != 0;
    default:
        return total != 0 || x != 0;
    }
}

static int64_t combine_integers(int function, int64_t total, int64_t x)
{
    switch (function) {
    case REDUCE_ADD:
        return (int64_t)((uint64_t)total + (uint64_t)x);
    case REDUCE_MUL:
        return (int64_t)((uint64_t)total * (uint64_t)x);
    case REDUCE_MINIMUM:
        return total <= x ? total : x;
    case REDUCE_MAXIMUM:
        return total >= x ? total : x;
    case REDUCE_ALL:
        return total != 0 && x != 0;
    default:
        return total != 0 || x != 0;
    }
}

/* Offsets are in elements of the input. */
typedef struct {
    size_t steps[MAX_RANK]; /* between two windows */
    size_t tap_count;
    const size_t *taps; /* from the first element of a window */
} window_layout;

typedef struct {
    const op_ctx *ctx;
    const op_node *node;
    const window_layout *layout;
} window_job;

static size_t offset_of(const shape *s, size_t index, const size_t *steps)
{
    int64_t at[MAX_RANK];
    size_t offset = 0;
    shape_coordinates(s, index, at);
    for (int axis = 0; axis < s->rank; axis++)
        offset += (size_t)at[axis] * steps[axis];
    return offset;
}

static void reduce_windows(void *state, size_t begin, size_t end, size_t worker)
{
    const window_job *job = state;
    const window_layout *w = job->layout;
    const tensor *in = job->node->in, *start = &in[START], *out = job->node->out;
    const int function = ((const attrs *)job->node->attrs)->reduce_function;
    pacer pace = {job->ctx};
    for (size_t i = begin; i < end; i++) {
        const size_t first = offset_of(&out->shape, i, w->steps);
        if (dtype_is_float(in->dtype)) {
            double total = tensor_real(start, 0);
            for (size_t k = 0; k < w->tap_count && keep_going(&pace, 1); k++)
                total =
                    combine_reals(function, in->dtype, total, tensor_real(in, first + w->taps[k]));
            element_set_real(out->dtype, out->data, i, settled_f64(total));
        } else {
            int64_t total = tensor_integer(start, 0);
            for (size_t k = 0; k < w->tap_count && keep_going(&pace, 1); k++)
                total = combine_integers(function, total, tensor_integer(in, first + w->taps[k]));
            element_set_bits(out->dtype, out->data, i,
                             out->dtype == DT_BOOL ? (uint8_t)total != 0 : (uint64_t)total);
        }
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    window_job job = {ctx, node, state};
    return parallel_for(ctx, tensor_count(node->out), job.layout->tap_count + MAX_RANK,
                        reduce_windows, &job);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *in = node->in;
    window_layout *layout = ctx_alloc(ctx, 1, sizeof *layout);
    *plan = (op_plan){layout, execute};
    if (!layout || tensor_count(node->out) == 0) /* a window may be far larger than the input */
        return layout != NULL;
    shape window = {in->shape.rank};
    size_t strides[MAX_RANK], tap_steps[MAX_RANK];
    shape_strides(&in->shape, strides);
    for (size_t axis = 0; axis < (size_t)window.rank; axis++) {
        window.dims[axis] = tensor_integer(&in[SIZES], axis);
        layout->steps[axis] = strides[axis] * (size_t)tensor_integer(&in[STRIDES], axis);
        tap_steps[axis] = strides[axis] * (size_t)tensor_integer(&in[DILATIONS], axis);
    }
    layout->tap_count = shape_count(&window);
    size_t *taps = ctx_alloc(ctx, layout->tap_count, sizeof *taps);
    for (size_t k = 0; taps && k < layout->tap_count && ctx_check_time(ctx); k++)
        taps[k] = offset_of(&window, k, tap_steps);
    layout->taps = taps;
    return taps && ctx_check_time(ctx);
}

static void propose(op_draft *draft)
{
    const shape *input = &draft->in[INPUT].shape;
    draft->in[INPUT].shape = draft_shape(draft, 1, 4);
    draft->in[START].shape.rank = 0;
    int64_t sizes[MAX_RANK], strides[MAX_RANK], dilations[MAX_RANK];
    for (int axis = 0; axis < input->rank; axis++) {
        dilations[axis] = rng_between(draft->rng, 1, 2);
        strides[axis] = rng_between(draft->rng, 1, 3);
        sizes[axis] = rng_between(draft->rng, 1, 1 + (input->dims[axis] - 1) / dilations[axis]);
    }
    draft_list(draft, &draft->in[SIZES], sizes, (size_t)input->rank);
    draft_list(draft, &draft->in[STRIDES], strides, (size_t)input->rank);
    draft_list(draft, &draft->in[DILATIONS], dilations, (size_t)input->rank);
    if (draft->in[INPUT].dtype == DT_BOOL)
        draft_set_int(draft, "reduce_function", rng_between(draft->rng, REDUCE_MUL, REDUCE_ANY));
}

const op_def tflite_reduce_window[] = {
    {
        .name = "REDUCE_WINDOW",
        .summary = "Combines init_value with the elements of each window, in row-major order.",
        .notes = "There is no padding. Integers wrap, and codes count as plain numbers. MINIMUM "
                 "and MAXIMUM forget a NaN at the next element. ADD of BOOL gives true where the "
                 "kernel leaves a count in the byte.",
        .verified = TFLITE_RUN,
        .meaning = "reduce_window",
        .inputs = PORTS(
            {"input", TYPE_T, PORT_IGNORES_QUANTIZATION},
            {"init_value", TYPE_T, PORT_IGNORES_QUANTIZATION}, {"window_shape", TYPE_U, PORT_VALUE},
            {"window_strides", TYPE_U, PORT_VALUE}, {"window_dilations", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output", TYPE_T, PORT_IGNORES_QUANTIZATION}),
        .types = {[TYPE_T] = {TFLITE_NUMBERS | ON_BOOL | ON_F64}, [TYPE_U] = {ON_I64}},
        .attrs = ATTRS(attrs, {ATTR(attrs, reduce_function, ATTR_ENUM),
                               .names = NAMES("", "ADD", "MUL", "MINIMUM", "MAXIMUM", "ALL", "ANY"),
                               .samples = "ADD|MUL|MINIMUM|MAXIMUM|ALL|ANY"}),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
