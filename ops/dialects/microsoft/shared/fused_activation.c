#include "ops/dialects/microsoft/shared/fused_activation.h"

#include "ops/kernels/activation.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/leaky.h"
#include "ops/kernels/transcendental.h"

/* onnxruntime's approximations of the smooth functions have an absolute error below this. */
#define APPROXIMATION_ERROR 5e-7

typedef struct {
    const row_kernel *kernel;
    double steepest; /* bounds the magnitude of its slope */
    double error;
} curve;

static curve curve_of(isa set, fused_activation kind, const real_args *args)
{
    const double steeper = fmax(1, fabs(args->alpha));
    switch (kind) {
    case FUSED_TANH:
        return (curve){KERNEL(set, hyperbolic_tangent), 1, APPROXIMATION_ERROR};
    case FUSED_SIGMOID:
        return (curve){KERNEL(set, sigmoid), 0.25, APPROXIMATION_ERROR};
    case FUSED_LEAKY_RELU:
        return (curve){KERNEL(set, leaky_below_zero), steeper};
    case FUSED_HARD_SIGMOID:
        return (curve){KERNEL(set, hard_sigmoid), fabs(args->alpha), APPROXIMATION_ERROR};
    case FUSED_HARD_SWISH:
        return (curve){KERNEL(set, hard_swish), 1.5, APPROXIMATION_ERROR};
    case FUSED_ELU:
        return (curve){KERNEL(set, elu), steeper, APPROXIMATION_ERROR};
    case FUSED_SELU:
        return (curve){KERNEL(set, selu), steeper * fabs(args->gamma), APPROXIMATION_ERROR};
    case FUSED_SOFTPLUS:
        return (curve){KERNEL(set, softplus), 1, APPROXIMATION_ERROR};
    case FUSED_SOFTSIGN:
        return (curve){KERNEL(set, softsign), 1};
    case FUSED_THRESHOLDED_RELU:
        return (curve){KERNEL(set, thresholded), 1};
    default:
        return (curve){NULL, 1};
    }
}

bool finish_with_activation(pipeline *p, op_plan *plan, const stage *summing, pipe_value value,
                            fused_activation kind, real_args args)
{
    if (kind == FUSED_HARD_SWISH)
        args = (real_args){1.0f / 6, 0.5};
    const curve c = curve_of(p->ctx->isa, kind, &args);
    if (c.kernel) {
        pipeline_deliver(p, pipeline_kernel(p, "activated", c.kernel, args, VALUES(value)), 0);
    } else if (kind == FUSED_NONE) {
        pipeline_deliver(p, value, 0);
    } else {
        const clamp_args range =
            kind == FUSED_RELU ? (clamp_args){0, INFINITY} : (clamp_args){args.alpha, args.beta};
        pipeline_elementwise(p, "clamped",
                             &(elementwise_spec){.kernel = KERNEL(p->ctx->isa, clamp), ARGS(range)},
                             VALUES(value), pipeline_output(p, 0));
    }
    pipeline_bound_by(p, summing, c.steepest, c.error);
    return pipeline_finish(p, plan);
}
