#include <string.h>

#include "ops/families/lines.h"
#include "ops/families/reduce.h"
#include "ops/kernels/nan.h"

enum { WORK_PER_ELEMENT = 4 };

typedef struct {
    const op_ctx *ctx;
    const line_spec *spec;
    const op_node *node;
    axis_view view;
    const char *in;
    char *out;
} line_job;

/* `result` is the first output, or a tensor like it. */
static bool start_job(op_ctx *ctx, const op_node *node, const line_spec *spec, const tensor *result,
                      line_job *job)
{
    *job = (line_job){ctx, spec, node, view_along(&node->in[0].shape, spec->axes, false)};
    job->in = view_elements(ctx, &job->view, &node->in[0], spec->lane);
    job->out = job->in ? lane_output(ctx, result, spec->lane) : NULL;
    return job->out != NULL;
}

static line line_of(const line_job *job, pacer *pace, size_t number)
{
    const axis_view *view = &job->view;
    const size_t size = dtype_size(job->spec->lane);
    const size_t first = number / view->inner * view->length * view->inner + number % view->inner;
    return (line){.pace = pace,
                  .node = job->node,
                  .args = job->spec->args,
                  .number = number,
                  .length = view->length,
                  .step = view->inner,
                  .in = job->in + (view->length > 0 ? first * size : 0),
                  .out = job->out + (job->spec->reduces ? number : first) * size};
}

static void run_line(const line_spec *spec, const line *l)
{
    float *out = l->out;
    spec->run(l);
    if (spec->lane != DT_F32)
        return;
    if (spec->reduces)
        *out = settled_f32(*out);
    for (size_t i = 0; !spec->reduces && line_has(l, i); i++)
        out[i * l->step] = settled_f32(out[i * l->step]);
}

static void run_lines(void *state, size_t begin, size_t end, size_t worker)
{
    const line_job *job = state;
    pacer pace = {job->ctx};
    const size_t length = job->view.length, inner = job->view.inner;
    const bool takes_many = job->spec->run_many && length > 0 && length < WORK_BETWEEN_LOOKS;
    for (size_t number = begin, count = 1; number < end; number += count) {
        const line l = line_of(job, &pace, number);
        if (!takes_many) {
            run_line(job->spec, &l);
            continue;
        }
        count = inner > 1 ? smaller(end - number, inner - number % inner) : end - number;
        job->spec->run_many(&l, count);
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    line_job job;
    return start_job(ctx, node, state, &node->out[0], &job) &&
           parallel_for(ctx, job.view.outer * job.view.inner, WORK_PER_ELEMENT * job.view.length,
                        run_lines, &job) &&
           lane_store(ctx, &node->out[0], job.spec->lane, job.out);
}

static void trace(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    const line_spec *spec = state;
    tensor scratch = node->out[0];
    line_job job;
    if (!tensor_allocate(steps->ctx, &scratch) ||
        !start_job(steps->ctx, node, spec, &scratch, &job))
        return;
    const size_t inner = job.view.inner, length = spec->reduces ? 1 : job.view.length;
    pacer pace = {steps->ctx};
    line l = line_of(&job, &pace, index / inner / length * inner + index % inner);
    l.trace = steps;
    l.traced = index / inner % length;
    run_line(spec, &l);
    uint64_t result;
    lane_convert(steps->ctx->isa, spec->lane, scratch.dtype, 1,
                 job.out + index * dtype_size(spec->lane), &result);
    if (!steps->last || strcmp(steps->last->name, "output") != 0)
        trace_record(steps, "output", false, scratch.dtype, &result, "%s", node->def->summary);
}

bool lines_plan(op_ctx *ctx, op_plan *plan, const line_spec *spec)
{
    line_spec kept = *spec;
    if (spec->args && !(kept.args = ctx_copy(ctx, spec->args, spec->args_size)))
        return false;
    *plan = (op_plan){ctx_copy(ctx, &kept, sizeof kept), execute, trace};
    return plan->state != NULL;
}
