/* Finding the arithmetic that gives what a device answered. */
#pragma once

#include "ops/verify/identify/subject.h"

#define CANNOT_RUN SIZE_MAX

/* CANNOT_RUN if their datatypes or sizes differ. `largest` may be NULL, and is raised to the
 * largest difference. */
size_t count_different_elements(const tensor *ours, const tensor *theirs, double *largest);

/* How many elements of the probe's outputs differ from `expected` under the arithmetic, or
 * CANNOT_RUN. */
size_t count_differences(op_ctx *ctx, const probe *p, const op_arithmetic *arithmetic,
                         const tensor *expected, double *largest);

/* Whether the probe costs so little that every candidate is tried on it. */
bool is_cheap(const probe *p);

/* Each sets the subject's best arithmetic from what it has seen. The first sets its rivals and
 * tables too. */
bool fit_codes(op_ctx *ctx, subject *s);
bool fit_floats(op_ctx *ctx, subject *s);

/* For an 8-bit function that no arithmetic explains. It gives no table if the device's results
 * depend on more than the input code. */
bool fit_tables(op_ctx *ctx, subject *s);

/* Whether the sums of a float layer's probe stray from the arithmetic's no further than another
 * order of summation would make them. */
bool float_sums_agree(op_ctx *ctx, const probe *p, const op_arithmetic *arithmetic);
