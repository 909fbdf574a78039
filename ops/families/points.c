#include "ops/families/points.h"

#include "ops/kernels/nan.h"

enum { WORK_PER_TERM = 16, MOST_TERMS_COUNTED = 1 << 24 };

typedef struct {
    const op_ctx *ctx;
    const point_spec *spec;
    point common;  /* all but the element's place */
    double *atols; /* if not NULL, they are wanted in place of the results */
} point_job;

bool next_position(int64_t *at, const int64_t *sizes, int rank)
{
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (++at[axis] < sizes[axis])
            return true;
        at[axis] = 0;
    }
    return false;
}

static uint64_t saturated_bits(dtype type, double value)
{
    if (isnan(value))
        return 0;
    if (value >= (double)dtype_max(type))
        return dtype_max(type);
    if (value <= (double)dtype_min(type))
        return (uint64_t)dtype_min(type);
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static void store(dtype type, void *data, size_t index, double value)
{
    if (dtype_is_float(type))
        element_set_real(type, data, index, settled_f64(value));
    else
        element_set_bits(type, data, index, saturated_bits(type, value));
}

static void run_points(void *state, size_t begin, size_t end, size_t worker)
{
    const point_job *job = state;
    pacer pace = {job->ctx};
    point p = job->common;
    const tensor *out = &p.node->out[p.output];
    p.pace = &pace;
    shape_coordinates(&out->shape, begin, p.at);
    for (p.index = begin; p.index < end && keep_going(&pace, 1); p.index++) {
        const real_sum result = job->spec->formula(&p);
        if (job->atols)
            job->atols[p.index] = sum_error(out->dtype, job->spec->terms, result.magnitude);
        else
            store(out->dtype, out->data, p.index, result.value);
        next_position(p.at, out->shape.dims, out->shape.rank);
    }
}

static bool start(op_ctx *ctx, const op_node *node, const point_spec *spec, point *p)
{
    *p = (point){node, spec->args};
    return !spec->survey || spec->survey(ctx, node, spec->args, &p->surveyed);
}

/* Without `atols`, it fills the outputs. */
static bool visit(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    point_job job = {ctx, state};
    if (!start(ctx, node, job.spec, &job.common))
        return false;
    const size_t work = WORK_PER_TERM * (size_t)fmin(1 + job.spec->terms, MOST_TERMS_COUNTED);
    for (size_t i = 0; i < node->output_count; i++) {
        job.common.output = i;
        job.atols = atols ? atols[i] : NULL;
        const size_t count = tensor_count(&node->out[i]);
        if (count > 0 && !parallel_for(ctx, count, work, run_points, &job))
            return false;
    }
    return true;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    return visit(ctx, node, state, NULL);
}

static void trace(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    const point_spec *spec = state;
    const tensor *out = &node->out[0];
    pacer pace = {steps->ctx};
    point p;
    if (!start(steps->ctx, node, spec, &p))
        return;
    p.pace = &pace;
    p.index = index;
    shape_coordinates(&out->shape, index, p.at);
    const double value = settled_f64(spec->formula(&p).value);
    trace_f64(steps, "unrounded", value, "%s", node->def->summary);
    uint64_t stored = 0;
    store(out->dtype, &stored, 0, value);
    trace_record(steps, "output", false, out->dtype, &stored, "that as %s", dtype_name(out->dtype));
}

bool points_plan(op_ctx *ctx, op_plan *plan, const point_spec *spec)
{
    point_spec kept = *spec;
    if (spec->args && !(kept.args = ctx_copy(ctx, spec->args, spec->args_size)))
        return false;
    *plan = (op_plan){ctx_copy(ctx, &kept, sizeof kept), execute, trace, visit};
    return plan->state != NULL;
}

void points_estimate(op_node *node, double terms)
{
    node->work = (double)tensor_count(&node->out[0]) * fabs(terms);
    if (dtype_is_float(node->out[0].dtype))
        node->tolerance = sum_tolerance(node->out[0].dtype);
}
