#include "ops/quant/portable.h"

#include <sleef.h>

float portable_exp(float x)
{
    return (float)Sleef_cinz_expd1_u10purec(x);
}

float portable_expm1(float x)
{
    return (float)Sleef_cinz_expm1d1_u10purec(x);
}

float portable_log(float x)
{
    return (float)Sleef_cinz_logd1_u10purec(x);
}

float portable_tanh(float x)
{
    return (float)Sleef_cinz_tanhd1_u10purec(x);
}

float portable_erfc(float x)
{
    return (float)Sleef_cinz_erfcd1_u15purec(x);
}

float portable_logistic(float x)
{
    return (float)(1 / (1 + Sleef_cinz_expd1_u10purec(-x)));
}
