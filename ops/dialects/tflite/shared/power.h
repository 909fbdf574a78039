/* The parts of POW that an arithmetic uses too. */
#pragma once

#include "ops/core/schema.h"

/* For plan_with_check: refuses a negative exponent of an integer. */
bool tflite_check_exponents(op_ctx *ctx, const op_node *node);

/* Whether one exponent is broadcast, for which the kernel squares and multiplies. */
bool tflite_has_one_exponent(const op_node *node);
