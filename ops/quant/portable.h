/* FP32 functions for tables and multipliers, the same on every machine, which libm's are not: each
 * is SLEEF's deterministic FP64 function, rounded once. */
#pragma once

float portable_exp(float x);
float portable_expm1(float x);
float portable_log(float x);
float portable_tanh(float x);
float portable_erfc(float x);
float portable_logistic(float x);
