#include "ops/kernels/trigonometric.h"

#include "ops/kernels/math64.h"

/* SLEEF's hyperbolic functions overflow early. From these points on, one term is all of each. */
static const double large_exponent = 700, large_argument = 0x1p64;

static double half_exponential(double x)
{
    const double root = exp_f64(x / 2);
    return root / 2 * root;
}

static double sinh_of(double x)
{
    return fabs(x) > large_exponent ? copysign(half_exponential(fabs(x)), x)
                                    : Sleef_cinz_sinhd1_u10purec(x);
}

static double cosh_of(double x)
{
    return fabs(x) > large_exponent ? half_exponential(fabs(x)) : Sleef_cinz_coshd1_u10purec(x);
}

static double asinh_of(double x)
{
    return fabs(x) > large_argument ? copysign(log_f64(fabs(x)) + M_LN2, x)
                                    : Sleef_cinz_asinhd1_u10purec(x);
}

static double acosh_of(double x)
{
    return x > large_argument ? log_f64(x) + M_LN2 : Sleef_cinz_acoshd1_u10purec(x);
}

#define THROUGH_FP64(name, function)                                                               \
    UNARY_ROW(name##_f32, NO_ARGS, float, float, function(x))                                      \
    UNARY_ROW(name##_f64, NO_ARGS, double, double, function(x))                                    \
    const row_kernel ISA_NAME(name) = {{FLOAT_ROWS(name)}};

THROUGH_FP64(tangent, Sleef_cinz_tand1_u10purec)
THROUGH_FP64(arc_sine, Sleef_cinz_asind1_u10purec)
THROUGH_FP64(arc_cosine, Sleef_cinz_acosd1_u10purec)
THROUGH_FP64(arc_tangent, Sleef_cinz_atand1_u10purec)
THROUGH_FP64(hyperbolic_sine, sinh_of)
THROUGH_FP64(hyperbolic_cosine, cosh_of)
THROUGH_FP64(area_sine, asinh_of)
THROUGH_FP64(area_cosine, acosh_of)
THROUGH_FP64(area_tangent, Sleef_cinz_atanhd1_u10purec)
