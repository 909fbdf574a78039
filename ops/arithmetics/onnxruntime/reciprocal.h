#pragma once

#include "ops/core/arithmetic.h"

/* 1 / x for element `index` of `count`. On Arm, whole vectors of four take the processor's estimate
 * and two Newton steps, which can be 2 ulps off. */
float reciprocal_at(const op_arithmetic *arithmetic, float x, size_t index, size_t count);
