/* Einsum's equation, checked against its operands. */
#pragma once

#include "ops/core/schema.h"

/* The axes that "..." stands for come first, aligned at their end. Then come A to Z and a to z, so
 * that the labels' order is that of an implicit output. */
enum { LABEL_COUNT = MAX_RANK + 2 * 26 };

typedef uint64_t label_set;

static inline label_set label_bit(int label)
{
    return (label_set)1 << label;
}

typedef struct {
    int rank;
    unsigned char labels[MAX_RANK]; /* by axis */
} subscripts;

typedef struct {
    subscripts *operands, output;
    int64_t sizes[LABEL_COUNT]; /* a size of 1 broadcasts; may be SIZE_UNKNOWN */
} equation;

/* Every input's rank is known. */
bool read_equation(op_ctx *ctx, const op_node *node, const char *text, equation *e);
