/* The parts of XNNPACK's operators that its later versions and other processors vary. */
#pragma once

#include "ops/arithmetics/xnnpack/delegate.h"
#include "ops/dialects/tflite/shared/tables.h"

/* Where it computes in FP32, it adds the zero point and then rounds the sum. */
typedef enum { XNNPACK_TIES_AWAY, XNNPACK_TIES_TO_EVEN } xnnpack_ties;

/* A table of `function` for 8-bit codes. */
bool xnnpack_table_plan(op_ctx *ctx, const op_node *node, op_plan *plan, real_function *function,
                        xnnpack_ties ties);
float xnnpack_logistic(float x, const tensor *out);

/* The first serves SUM too. */
bool xnnpack_takes_mean(const op_node *node);
bool xnnpack_mean_plan(op_ctx *ctx, const op_node *node, op_plan *plan, xnnpack_ties ties);
bool xnnpack_sum_plan(op_ctx *ctx, const op_node *node, op_plan *plan, xnnpack_ties ties);

bool xnnpack_takes_product(const op_node *node);
bool xnnpack_product_plan(op_ctx *ctx, const op_node *node, op_plan *plan, rounding_mode rounding);

bool xnnpack_takes_quantize(const op_node *node);

bool xnnpack_takes_pool(const op_node *node);
