/* What the pools with a window have in common. */
#pragma once

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/dialects/onnx/shared/window.h"
#include "ops/families/pool.h"

typedef struct {
    onnx_window_attrs window;
    bool ceil_mode, count_include_pad, storage_order;
} onnx_pool_attrs;

#define ONNX_POOL_FLAG(field, doc_)                                                                \
    {                                                                                              \
        ATTR(onnx_pool_attrs, field, ATTR_BOOL), .fallback = "0", .doc = (doc_)                    \
    }
#define ONNX_CEIL_MODE                                                                             \
    ONNX_POOL_FLAG(ceil_mode, "A last, partial window counts, unless it starts past the input.")
#define ONNX_POOL_ATTRS(...) .attrs = ATTRS(onnx_pool_attrs, ONNX_WINDOW_ATTRS(false), __VA_ARGS__)

#define ONNX_SAME_POOL_NOTE                                                                        \
    " SAME padding is never negative; onnxruntime crops where a stride is longer than the window."

/* The resolved window over the first input. */
bool onnx_pool_window(op_ctx *ctx, const op_node *node, window *w);

/* Gives every output the pooled shape. */
bool onnx_infer_pool(op_ctx *ctx, op_node *node);
bool onnx_pool_plan(op_ctx *ctx, const op_node *node, op_plan *plan, tally_kind kind);
void onnx_propose_pool(op_draft *draft);
