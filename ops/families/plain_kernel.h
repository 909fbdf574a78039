/* Elementwise operators that are one kernel on all their inputs. */
#pragma once

#include "ops/families/elementwise.h"

static inline bool kernel_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                               const row_kernel *kernel)
{
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.kernel = kernel});
}

static inline bool kernel_plan_with(op_ctx *ctx, const op_node *node, op_plan *plan,
                                    const row_kernel *kernel, real_args args)
{
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.kernel = kernel, ARGS(args)});
}

/* Defines `prepare` for a kernel that takes no arguments. */
#define PREPARE_KERNEL(name)                                                                       \
    static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)                           \
    {                                                                                              \
        return kernel_plan(ctx, node, plan, KERNEL(ctx->isa, name));                               \
    }
