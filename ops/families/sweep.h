/* The one broadcast loop. It feeds a row kernel dense blocks of its operands, in the datatypes
 * that the kernel wants, across the thread team. */
#pragma once

#include "ops/core/context.h"
#include "ops/kernels/row.h"

typedef struct {
    shape shape;  /* broadcasts to the result's */
    dtype stored; /* in memory */
    dtype lane;   /* as the kernel sees it: `stored`, or one that kernels/convert.h reaches */
} sweep_port;

typedef struct sweep sweep;

/* `args` must outlive the sweep. NULL on failure. */
const sweep *sweep_prepare(op_ctx *ctx, row_fn *kernel, const void *args,
                           const sweep_port *operands, size_t count, const sweep_port *result);

/* The same for operands and a result of other shapes. NULL on failure. */
const sweep *sweep_reshaped(op_ctx *ctx, const sweep *s, const shape *operands,
                            const shape *result);

/* Of the result. */
size_t sweep_element_size(const sweep *s);

/* `out` may be an operand that has the result's shape and element size. */
bool sweep_run(op_ctx *ctx, const sweep *s, const void *const *operands, void *out);

/* Whether the result has these bits. It stores nothing, and stops at the first difference. */
bool sweep_gives(op_ctx *ctx, const sweep *s, const void *const *operands, const void *expected);

/* Computes element `index` alone, into out[0]. */
void sweep_run_one(const sweep *s, const void *const *operands, size_t index, void *out);

/* Which of its elements an operand contributes to element `index` of the result. */
size_t sweep_source(const sweep *s, size_t operand, size_t index);

/* In elements. A few pieces fit in the first-level cache. */
enum { SWEEP_PIECE = 1024 };

/* What one thread needs to compute the result a piece at a time. NULL on failure. */
typedef struct sweep_cursor sweep_cursor;
sweep_cursor *sweep_start(op_ctx *ctx, const sweep *s, const void *const *operands);

/* Computes up to SWEEP_PIECE elements from `first` on, into out[0] on. An operand with as many
 * elements as the result may come as just that piece of it; its entry is otherwise NULL. */
void sweep_piece(sweep_cursor *cursor, const void *const *pieces, size_t first, size_t count,
                 void *out);
