#include <math.h>

#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/dialects/mindspore/shared/quantized.h"
#include "ops/kernels/activation.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/transcendental.h"

typedef struct {
    int activation_type;
    float alpha, min_val, max_val;
    bool approximate;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    static const uint64_t ulps[MINDSPORE_GELU + 1] = {
        [MINDSPORE_SIGMOID] = 3, [MINDSPORE_ELU] = 3,      [MINDSPORE_SOFTPLUS] = 3,
        [MINDSPORE_TANH] = 2,    [MINDSPORE_SELU] = 3,     [MINDSPORE_SWISH] = 4,
        [MINDSPORE_GELU] = 4,    [MINDSPORE_SOFTSIGN] = 2,
    };
    int activation = ((const attrs *)node->attrs)->activation_type;
    if (node->in[0].dtype == DT_I32 && activation != MINDSPORE_RELU)
        return fail_datatype(ctx, &node->in[0],
                             "x is INT32, which only RELU takes; give %s a float",
                             mindspore_activations[activation]);
    node->tolerance.ulps = ulps[activation];
    return infer_like_input(ctx, node);
}

static const row_kernel *kernel_for(isa set, const op_node *node)
{
    const attrs *a = node->attrs;
    bool by_tanh = a->approximate || node->in[0].dtype == DT_F16;
    const row_kernel *kernels[] = {
        [MINDSPORE_RELU] = &KERNEL(set, rectified)->relu,
        [MINDSPORE_SIGMOID] = KERNEL(set, sigmoid),
        [MINDSPORE_RELU6] = &KERNEL(set, rectified)->relu6,
        [MINDSPORE_ELU] = KERNEL(set, elu),
        [MINDSPORE_ABS] = KERNEL(set, absolute),
        [MINDSPORE_SOFTSIGN] = KERNEL(set, softsign),
        [MINDSPORE_SOFTPLUS] = KERNEL(set, softplus),
        [MINDSPORE_TANH] = KERNEL(set, hyperbolic_tangent),
        [MINDSPORE_SELU] = KERNEL(set, selu),
        [MINDSPORE_HSWISH] = KERNEL(set, hard_swish_relu6),
        [MINDSPORE_HSIGMOID] = KERNEL(set, hard_sigmoid_relu6),
        [MINDSPORE_THRESHOLDRELU] = KERNEL(set, thresholded),
        [MINDSPORE_SIGN] = KERNEL(set, sign),
        [MINDSPORE_SWISH] = KERNEL(set, swish),
        [MINDSPORE_GELU] = by_tanh ? KERNEL(set, gelu_tanh) : KERNEL(set, gelu),
    };
    return kernels[a->activation_type];
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    if (node->in[0].dtype == DT_I8)
        return mindspore_quantized_activation(ctx, node, plan, a->activation_type, a->alpha);
    real_args args = {.alpha = a->alpha};
    const clamp_args unbounded = {-INFINITY, INFINITY};
    switch (a->activation_type) {
    case MINDSPORE_NO_ACTIVATION:
    case MINDSPORE_LINEAR:
        return elementwise_plan(
            ctx, node, plan,
            &(elementwise_spec){.kernel = KERNEL(ctx->isa, clamp), ARGS(unbounded)});
    case MINDSPORE_RELU1:
        return mindspore_clamp_plan(ctx, node, plan, -1, 1);
    case MINDSPORE_HARD_TANH:
        if (!(a->min_val < a->max_val))
            return fail_attribute(
                ctx, "max_val",
                "min_val is %g and max_val is %g; HARD_TANH needs min_val below max_val",
                (double)a->min_val, (double)a->max_val);
        return mindspore_clamp_plan(ctx, node, plan, a->min_val, a->max_val);
    case MINDSPORE_LEAKY_RELU:
        return mindspore_leaky_plan(ctx, node, plan, a->alpha);
    case MINDSPORE_SELU:
        args = (real_args){.alpha = 1.6732632423543772, .gamma = 1.0507009873554805};
        break;
    default:
        break;
    }
    return kernel_plan_with(ctx, node, plan, kernel_for(ctx->isa, node), args);
}

/* Leaves out the attributes that the activation does not read. */
static void propose(op_draft *draft)
{
    if (draft->is_example)
        draft_set_int(draft, "activation_type", MINDSPORE_HSWISH);
    const attrs *a = draft_attrs(draft);
    int type = a ? a->activation_type : MINDSPORE_NO_ACTIVATION;
    if (type != MINDSPORE_ELU && type != MINDSPORE_LEAKY_RELU && type != MINDSPORE_THRESHOLDRELU)
        draft_unset(draft, "alpha");
    if (type != MINDSPORE_HARD_TANH) {
        draft_unset(draft, "min_val");
        draft_unset(draft, "max_val");
    }
    if (type != MINDSPORE_GELU)
        draft_unset(draft, "approximate");
}

const op_def mindspore_activation[] = {
    {
        .name = "Activation",
        .summary = "The activation that activation_type names.",
        .notes = "Lite runs RELU, RELU6, SIGMOID, ELU, LEAKY_RELU, SOFTPLUS, TANH, HSWISH, "
                 "HSIGMOID, HARD_TANH, SWISH and GELU (in FP16 always by tanh). "
                 "It refuses the rest, which have their customary formulas here: NO_ACTIVATION and "
                 "LINEAR copy, RELU1 clamps to [-1, 1], THRESHOLDRELU keeps x above alpha, and "
                 "ABS, SOFTSIGN, SELU and SIGN. "
                 "RELU and RELU6 turn NaN and -0 into +0; HARD_TANH and RELU1 turn NaN into the "
                 "lower bound. The piecewise ones are exact, and the "
                 "tolerance is for the smooth ones. "
                 "Known defects in FP32, not followed: Lite approximates tanh to about 1e-4 and "
                 "gives +-1 beyond +-5, also inside GELU; its e^x stops at +-88; and 2.0.0's "
                 "SOFTPLUS never passes 88. "
                 "Quantized INT8 follows Lite's kernels for RELU, RELU6, LEAKY_RELU, SIGMOID, TANH "
                 "and HSWISH, defects included: RELU and RELU6 round before they shift left, so "
                 "equal scales give only even steps; TANH is that approximation; LEAKY_RELU is as "
                 "mindspore.LeakyRelu. "
                 "Not followed: Lite's SIGMOID table has no entry for code 127, and its RELU6 "
                 "wraps where 6 lies above that code.",
        .verified = MINDSPORE_LITE_RUN,
        .meaning = "activation",
        .inputs = PORTS({"x"}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T] = {.accepted = ON_F16 | ON_F32 | ON_I8 | ON_I32, .quantized = ON_I8},
        .attrs = ATTRS(attrs,
                       {ATTR(attrs, activation_type, ATTR_ENUM), .names = mindspore_activations,
                        .fallback = "NO_ACTIVATION", .doc = "INT32 takes only RELU."},
                       {ATTR(attrs, alpha, ATTR_F32), .fallback = "0",
                        .doc = "For ELU, LEAKY_RELU and THRESHOLDRELU.", .role = ROLE_SLOPE,
                        .samples = "0.5|1|0.15|1.7|-0.6"},
                       {ATTR(attrs, min_val, ATTR_ANY_F32), .fallback = "0",
                        .doc = "For HARD_TANH.", .samples = "-1|0|-2.5"},
                       {ATTR(attrs, max_val, ATTR_ANY_F32), .fallback = "0",
                        .doc = "For HARD_TANH; above min_val.", .samples = "1|6|0.7"},
                       {ATTR(attrs, approximate, ATTR_BOOL), .fallback = "false",
                        .doc = "For GELU: use tanh in place of erf."}),
        .tolerance = WITHIN_ULPS(4),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
