/* FP64 functions, from SLEEF's family that gives the same bits on every machine, within 1 ulp. */
#pragma once

#include <math.h>
#include <sleef.h>

#define exp_f64 Sleef_cinz_expd1_u10purec
#define expm1_f64 Sleef_cinz_expm1d1_u10purec
#define log_f64 Sleef_cinz_logd1_u10purec
#define log1p_f64 Sleef_cinz_log1pd1_u10purec /* below 1e307 */
#define pow_f64 Sleef_cinz_powd1_u10purec
#define sin_f64 Sleef_cinz_sind1_u10purec
#define cos_f64 Sleef_cinz_cosd1_u10purec
#define tanh_f64 Sleef_cinz_tanhd1_u10purec
#define erf_f64 Sleef_cinz_erfd1_u10purec
#define erfc_f64 Sleef_cinz_erfcd1_u15purec

static inline double sigmoid_f64(double x)
{
    double e = exp_f64(-fabs(x));
    return (x < 0 ? e : 1) / (1 + e);
}
