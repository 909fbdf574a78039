/* Single values as a device's habits leave them. */
#pragma once

#include "ops/core/arithmetic.h"
#include "ops/core/trace.h"

/* A layer's finished sum in the device's accumulator. */
int64_t held_accumulator(const device_habits *habits, int64_t sum, op_trace *trace);

/* Rounds to nearest, with ties to even. */
float held_real(held_precision precision, float value);
