#pragma once

#include "ops/kernels/row.h"

typedef struct {
    const char *name;
    const row_kernel *kernel;
    double (*exact)(double);
    double bound; /* in ulps, as docs/accuracy.md states it */
    real_args args;
    double (*derivative)(double); /* of sin and cos only */
} function;

enum { MAX_FUNCTIONS = 32 };

/* Returns their number. */
size_t list_functions(isa set, function list[MAX_FUNCTIONS]);
