/* Complex numbers in the operators that take them. */
#pragma once

#include "ops/families/elementwise.h"

typedef struct {
    float re, im;
} complex64;

/* The variants of the operators that give one real number for each element. */
enum { REAL_PART, IMAGINARY_PART, MODULUS };

bool prepare_part_of_complex(op_ctx *ctx, const op_node *node, op_plan *plan);

bool complex_product_plan(op_ctx *ctx, const op_node *node, op_plan *plan);

/* A cast to or from COMPLEX64, which goes through the real part. `of_reals` prepares the cast from
 * FP32 that follows. */
bool complex_cast_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                       bool (*of_reals)(op_ctx *ctx, const op_node *node, op_plan *plan));
