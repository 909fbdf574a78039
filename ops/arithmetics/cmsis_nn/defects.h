/* Some of CMSIS-NN's kernels read or write the wrong memory for certain shapes, or fail without
 * Micro noticing. Those nodes have no result to follow. */
#pragma once

#include "ops/arithmetics/takes.h"

/* `defect` completes "CMSIS-NN's kernel ...". */
static inline bool refuse_defect(op_ctx *ctx, const char *defect)
{
    return fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                "CMSIS-NN's kernel %s; give micro for the intended result", defect);
}
