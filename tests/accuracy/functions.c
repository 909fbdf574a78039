/* Each FP32 kernel, beside its formula in the C library's FP64. */
#include "tests/accuracy/functions.h"

#include <math.h>
#include <string.h>

#include "ops/kernels/activation.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/fusion.h"
#include "ops/kernels/log1p.h"
#include "ops/kernels/transcendental.h"

/* ONNX's defaults. */
static const float selu_alpha = 1.6732632f, selu_gamma = 1.050701f;

static double minus_sin(double x)
{
    return -sin(x);
}

static double rsqrt(double x)
{
    return 1 / sqrt(x);
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double swish(double x)
{
    return x * sigmoid(x);
}

static double softplus(double x)
{
    return x > 700 ? x : log1p(exp(x));
}

static double mish(double x)
{
    return x * tanh(softplus(x));
}

static double gelu(double x)
{
    return x / 2 * erfc(-x / sqrt(2));
}

static double gelu_tanh(double x)
{
    return x * sigmoid(2 * sqrt(2 / M_PI) * (x + 0.044715 * x * x * x));
}

static double elu(double x)
{
    return x < 0 ? expm1(x) : x;
}

static double selu(double x)
{
    return selu_gamma * (x > 0 ? x : selu_alpha * expm1(x + 0));
}

static double softsign(double x)
{
    return x / (1 + fabs(x));
}

size_t list_functions(isa set, function list[MAX_FUNCTIONS])
{
    const function all[] = {
        {"exp", KERNEL(set, exponential), exp, 0.9},
        {"exp2", KERNEL(set, affine_exponential), exp2, 1.36, {.alpha = M_LN2}},
        {"expm1", KERNEL(set, exponential_minus_one), expm1, 1.54},
        {"log", KERNEL(set, logarithm), log, 0.94},
        {"log1p", KERNEL(set, log_one_plus), log1p, 0.51},
        {"erf", KERNEL(set, error_function), erf, 0.99},
        {"tanh", KERNEL(set, hyperbolic_tangent), tanh, 1.06},
        {"rsqrt", KERNEL(set, reciprocal_root), rsqrt, 1.5},
        {"sigmoid", KERNEL(set, sigmoid), sigmoid, 2.41},
        {"swish", KERNEL(set, swish), swish, 3},
        {"softplus", KERNEL(set, softplus), softplus, 1.91},
        {"mish", KERNEL(set, mish), mish, 3.95},
        {"gelu", KERNEL(set, gelu), gelu, 1.89},
        {"gelu_tanh", KERNEL(set, gelu_tanh), gelu_tanh, 3.16},
        {"elu", KERNEL(set, elu), elu, 0.95, {.alpha = 1}},
        {"selu", KERNEL(set, selu), selu, 2.2, {.alpha = selu_alpha, .gamma = selu_gamma}},
        {"celu", KERNEL(set, celu), elu, 0.95, {.alpha = 1}},
        {"softsign", KERNEL(set, softsign), softsign, 1.5},
        {"sin", KERNEL(set, sine), sin, 0.51, .derivative = cos},
        {"cos", KERNEL(set, cosine), cos, 0.51, .derivative = minus_sin},
    };
    _Static_assert(sizeof all <= MAX_FUNCTIONS * sizeof *all, "raise MAX_FUNCTIONS");
    memcpy(list, all, sizeof all);
    return sizeof all / sizeof *all;
}
