/* What SkipLayerNormalization and SkipSimplifiedLayerNormalization have in common. Their inputs are
 * the input, the skip, gamma, then beta unless it is simplified, then a bias. */
#pragma once

#include "ops/dialects/microsoft/shared/microsoft.h"

/* For op_def.variant. */
enum { CENTRED, SIMPLIFIED };

typedef struct {
    float epsilon;
} norm_attrs;

#define NORM_EPSILON                                                                               \
    {                                                                                              \
        ATTR(norm_attrs, epsilon, ATTR_F32), .fallback = "1e-12", .samples = "1e-5|1e-12|0.1",     \
                                             .doc = "Added to the variance."                       \
    }

#define SKIP_NORM_OUTPUTS                                                                          \
    .outputs =                                                                                     \
        PORTS({"output"}, {"mean", TYPE_U, PORT_OPTIONAL}, {"inv_std_var", TYPE_U, PORT_OPTIONAL}, \
              {"input_skip_bias_sum", TYPE_T, PORT_OPTIONAL}),                                     \
    .types = {[TYPE_T] = {ON_FLOATS & ~ON_F64}, [TYPE_U] = {ON_F32}}

#define SKIP_NORM_NOTES                                                                            \
    "The sum is (input + skip) + bias, in FP32. Its moments are found in FP64. "                   \
    "On the CPU, onnxruntime does not write the outputs mean and inv_std_var."

bool infer_skip_norm(op_ctx *ctx, op_node *node);
bool prepare_skip_norm(op_ctx *ctx, const op_node *node, op_plan *plan);
void propose_skip_norm(op_draft *draft);
