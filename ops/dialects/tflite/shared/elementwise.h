/* What the elementwise operators of TensorFlow Lite and ONE have in common. */
#pragma once

#include "ops/dialects/tflite/shared/tflite.h"
#include "ops/families/quantized.h"

#define UNARY_OPERATOR                                                                             \
    .inputs = PORTS({"input"}), .outputs = PORTS({"output"}), .infer = infer_like_input
#define BINARY_OPERATOR                                                                            \
    .inputs = PORTS({"input1"}, {"input2"}), .outputs = PORTS({"output"}), .infer = infer_broadcast

/* For an operator that has no multiplier for a custom arithmetic to change. */
enum { TFLITE_BUILDS = TFLITE_ARITHMETICS & ~HAS_CUSTOM };

typedef struct {
    int fused_activation_function;
} fused_attrs;

static inline bool follows(const op_node *node, arithmetic_id id)
{
    return node->arithmetic.id == id;
}

/* A node that XNNPACK declines runs on the optimized kernels. */
static inline bool follows_optimized(const op_node *node)
{
    return follows(node, ARITHMETIC_OPTIMIZED) || follows(node, ARITHMETIC_XNNPACK);
}

/* For the ratios that TensorFlow Lite 2.19 evaluates in FP32, and its successors in FP64. */
static inline ratio_precision usual_precision(const op_node *node)
{
    return follows(node, ARITHMETIC_LITERT) || follows(node, ARITHMETIC_MICRO) ? RATIO_DOUBLE
                                                                               : RATIO_FLOAT;
}

/* Whether XNNPACK is wanted, and can take the node's ranks, datatype and fused activation. */
bool is_for_xnnpack(const op_node *node, int activation);

/* Refuses the micro arithmetic on datatypes other than these, which TFLite Micro has. */
bool require_micro_on(op_ctx *ctx, const op_node *node, dtype_set present);

/* For a datatype that may be plain or quantized. */
bool require_all_quantized_or_none(op_ctx *ctx, const op_node *node);

/* `kernel` on the node's inputs. It gets `alpha` as real_args.alpha. This plan and the next three
 * flush subnormals where XNNPACK runs the node. */
bool row_kernel_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                     double alpha);

/* greater_or_second or less_or_second. A tie or a NaN gives input `favoured`. */
bool extremum_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                   size_t favoured);

/* A kernel of kernels/clamped.h with the activation's bounds. */
bool clamped_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel,
                  int activation);

/* RELU and its bounded forms. NaN and -0 pass. Codes are rescaled, then clamped. */
bool relu_plan(op_ctx *ctx, const op_node *node, op_plan *plan, int activation);

/* fused_code_range as XNNPACK rounds it: to even, with the zero point already added. */
code_range xnnpack_code_range(const op_node *node, int activation);

/* XNNPACK's 8-bit multiplier: the ratio in 256ths. */
rescaler xnnpack_rescaler(const op_node *node, float ratio);

/* Blocks of `size` within the runs that the optimized kernels make of a broadcast, and whether
 * each run repeats one element of an input. A pattern with no such runs has a size of 0. */
vector_blocks broadcast_blocks(const op_node *node, size_t size, bool *repeats_one);

/* Whether `scale` is near enough to 2^exponent for TensorFlow Lite to take it as that. */
bool is_nearly_power_of_two(float scale, int *exponent);

/* Refuses a last multiplier of 1 or more, on which the frameworks abort. */
bool require_below_one(op_ctx *ctx, const op_node *node, const rescaler *output);

/* Multiplies a quantized output's scale by a power of two, so that it spans about ±`reach`. */
void draft_output_reach(op_draft *draft, double reach);

/* Half of what a quantized tensor's codes span, in real units; otherwise 0. */
double half_span(const tensor *t);

/* For op_def.propose: shapes that broadcast, and an output scale that fits a product. */
void propose_product(op_draft *draft);

/* Gives quantized `t` a scale for each index of `axis`, each near the one that it had. */
void draft_scales_along(op_draft *draft, tensor *t, int axis);

/* Does that now and then, on any axis. */
void draft_channel_scales(op_draft *draft, tensor *t);
