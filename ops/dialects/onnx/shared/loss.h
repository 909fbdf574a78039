/* The two classification losses. An operator's `variant` says what its first input holds. */
#pragma once

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/sum_error.h"

enum { OF_LOG_PROBABILITIES, OF_SCORES };
enum { LOSS_NONE, LOSS_SUM, LOSS_MEAN };

typedef struct {
    int reduction;
    int64_t ignore_index;
} loss_attrs;

#define LOSS_ATTRS                                                                                 \
    ATTRS(loss_attrs,                                                                              \
          {ATTR(loss_attrs, reduction, ATTR_ENUM), .names = NAMES("none", "sum", "mean"),          \
           .fallback = "mean", .doc = "The mean divides by the sum of the targets' weights."},     \
          {ATTR(loss_attrs, ignore_index, ATTR_INT), .optional = true, .samples = "1|-1|-100",     \
           .doc = "A target with this value has no loss and no weight."})

#define LOSS_NOTES                                                                                 \
    "The losses are summed in FP64. A target that is no class, and is not ignored, is refused. "   \
    "The mean of no targets is NaN."

bool onnx_infer_loss(op_ctx *ctx, op_node *node);
bool onnx_prepare_loss(op_ctx *ctx, const op_node *node, op_plan *plan);
void onnx_propose_loss(op_draft *draft);
