#include "ops/dialects/onnx/shared/moments.h"

#include "ops/families/reduce.h"

typedef struct {
    isa set;
    const double *rows;
    size_t length;
    moments *found;
} moments_job;

static void find_moments(void *state, size_t begin, size_t end, size_t worker)
{
    const moments_job *job = state;
    const normalize_kernel *kernel = &KERNEL(job->set, normalize)->on[DT_F64];
    for (size_t row = begin; row < end; row++)
        job->found[row] = kernel->moments(job->rows + row * job->length, job->length);
}

const moments *moments_over(op_ctx *ctx, const tensor *t, axis_set axes)
{
    const axis_view view = view_along(&t->shape, axes, true);
    moments_job job = {ctx->isa, view_elements(ctx, &view, t, DT_F64), view.length};
    job.found = job.rows ? ctx_alloc(ctx, view.outer, sizeof(moments)) : NULL;
    return job.found && parallel_for(ctx, view.outer, view.length, find_moments, &job) ? job.found
                                                                                       : NULL;
}

real_sum standardized(double x, moments m, double deviation)
{
    const double value = (x - m.mean) / deviation, offset = m.mean / deviation;
    const double spread = sqrt(m.variance) / deviation;
    return (real_sum){value, fabs(offset) + spread + fabs(value) * (1 + offset * offset)};
}
