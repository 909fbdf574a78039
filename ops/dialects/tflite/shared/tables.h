/* Operators on codes that TensorFlow Lite computes from a function of reals. */
#pragma once

#include "ops/dialects/tflite/shared/elementwise.h"
#include "ops/quant/portable.h"

/* `out` is the quantized output, for functions that give its limits outside their domain. */
typedef float real_function(float x, const tensor *out);

/* On 8-bit codes, round(function(x) * (1 / scale)) in FP32. On INT16, a table16. */
bool function_table_plan(op_ctx *ctx, const op_node *node, op_plan *plan, real_function *function);

/* The same for a function that XNNPACK has on 8-bit codes, where it adds the zero point before it
 * rounds. */
bool delegated_table_plan(op_ctx *ctx, const op_node *node, op_plan *plan, real_function *function);

typedef enum { CURVE_LOGISTIC, CURVE_TANH } s_curve;

/* LOGISTIC and TANH on codes, in the node's arithmetic. */
bool s_curve_plan(op_ctx *ctx, const op_node *node, op_plan *plan, s_curve curve);

/* Gives a draft's quantized output the scale that these two usually or always have. */
void draft_s_curve(op_draft *draft, s_curve curve);
