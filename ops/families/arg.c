#include <math.h>

#include "ops/families/reduce.h"
#include "ops/kernels/ordered_lines.h"

typedef size_t extreme_finder(const void *row, size_t length, arg_spec spec, pacer *pace);

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define FINDER(suffix, T, Wrap, unused)                                                            \
    static size_t find_##suffix(const void *row, size_t length, arg_spec spec, pacer *pace)        \
    {                                                                                              \
        const T *x = row;                                                                          \
        T best = x[0];                                                                             \
        size_t position = 0;                                                                       \
        for (size_t i = 1; i < length;) {                                                          \
            size_t end = smaller(length, i + WORK_BETWEEN_LOOKS);                                  \
            if (!keep_going(pace, end - i))                                                        \
                break;                                                                             \
            for (; i < end; i++) {                                                                 \
                if ((spec.seeks_minimum ? x[i] < best : x[i] > best) ||                            \
                    (spec.takes_last && x[i] == best) ||                                           \
                    (spec.nan_gives_way && isnan((double)best) && !isnan((double)x[i]))) {         \
                    best = x[i];                                                                   \
                    position = i;                                                                  \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        return position;                                                                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
EACH_INTEGER(FINDER, )
EACH_FLOAT(FINDER, )

static extreme_finder *const finders[DT_COUNT] = {
    [DT_BOOL] = find_u8, INTEGER_ROWS(find), FLOAT_ROWS(find)};

typedef struct {
    const op_ctx *ctx;
    arg_spec spec;
    dtype lane;
    size_t length;
    const char *rows;
    const tensor *out;
} arg_job;

static void find_task(void *state, size_t begin, size_t end, size_t worker)
{
    const arg_job *job = state;
    size_t row_bytes = job->length * dtype_size(job->lane);
    pacer pace = {job->ctx};
    const bool has_kernel =
        job->lane == DT_F32 && !job->spec.takes_last && job->length < WORK_BETWEEN_LOOKS;
    for (size_t r = begin; r < end; r++) {
        const void *values = job->rows + r * row_bytes;
        const size_t position =
            has_kernel && !isnan(*(const float *)values)
                ? KERNEL(job->ctx->isa, ordered_lines)
                      ->find_extreme(values, job->length, job->spec.seeks_minimum)
                : finders[job->lane](values, job->length, job->spec, &pace);
        element_set_bits(job->out->dtype, job->out->data, r, position);
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const arg_spec *spec = state;
    const tensor *in = &node->in[0];
    axis_view view = view_along(&in->shape, 1u << spec->axis, true);
    dtype lane = finders[in->dtype] ? in->dtype : DT_F32;
    arg_job job = {ctx,          *spec, lane, view.length, view_elements(ctx, &view, in, lane),
                   &node->out[0]};
    return job.rows && parallel_for(ctx, view.outer, 4 * view.length, find_task, &job);
}

bool arg_plan(op_ctx *ctx, const op_node *node, op_plan *plan, arg_spec spec)
{
    *plan = (op_plan){ctx_copy(ctx, &spec, sizeof spec), execute};
    return plan->state != NULL;
}

bool infer_arg(op_ctx *ctx, op_node *node, bool keeps_axis)
{
    const tensor *in = &node->in[0];
    int axis;
    if (!resolve_node_axis(ctx, node, &axis))
        return false;
    node->out[0].shape = shape_reduced(&in->shape, 1u << axis, keeps_axis);
    return in->shape.dims[axis] != 0 ||
           fail_shape(ctx, in, "%s has size 0 on axis %d, so it has no extreme; give 1 or more",
                      in->name, axis);
}
