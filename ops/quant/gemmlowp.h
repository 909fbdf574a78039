/* gemmlowp's fixed-point functions, bit for bit. Qm is an INT32 with m integer bits and 31 - m
 * fractional ones; in Q0, INT32_MAX stands for 1. */
#pragma once

#include <stdint.h>

/* e^x in Q0, for x <= 0 in Q`integer_bits`, which is at most 5. */
int32_t fixed_exp_negative(int32_t x, int integer_bits);

/* 1 / (1 + x) in Q0, for x >= 0 in Q0. */
int32_t fixed_one_over_one_plus(int32_t x);

/* For x > 0 in Q`integer_bits`: 1 / x is the Q0 result times 2^-shift. */
int32_t fixed_reciprocal(int32_t x, int integer_bits, int *shift);

/* For a whole x from 1 to 2^29 - 1: 1 / sqrt(x) is the Q0 result times 2^-shift. */
int32_t fixed_inverse_sqrt(int32_t x, int *shift);

/* From Q4 to Q0. x must be above INT32_MIN. */
int32_t fixed_logistic(int32_t x);
int32_t fixed_tanh(int32_t x);
