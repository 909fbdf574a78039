/* What onnxruntime's own operators have in common. Its kernels for the CPU are their definition. */
#pragma once

#include "ops/dialects/onnx/shared/integer_layer.h"
#include "ops/families/shape_rules.h"

/* For op_def.verified. */
#define MICROSOFT_VERIFIED "Random cases run on onnxruntime 1.32.0 (CPU, x86-64)."

/* The node as a family sees it that knows only of these inputs. It shares the outputs. */
op_node node_with_inputs(const op_node *node, tensor *inputs, size_t count);

/* The same for a draft. The caller copies the inputs back. */
op_draft draft_with_inputs(const op_draft *draft, tensor *inputs, size_t count);

/* The node as a standard operator sees it, which gets the attributes that both have. */
bool node_as_standard(op_ctx *ctx, const op_node *node, const op_def *standard, op_node *view);

/* Refuses an attribute or an input, which onnxruntime's schema has, if `is_used`. */
bool refuse_if_used(op_ctx *ctx, bool is_used, const char *path, const char *name);

/* Between [batch, channels, spatial...] and [batch, spatial..., channels]. A shape of a rank below
 * 3, or of an unknown one, stays as it is. */
shape with_channels_last(const shape *s);
shape with_channels_first(const shape *s);

#define CHANNELS_LAST_ATTR(owner)                                                                  \
    {                                                                                              \
        ATTR(owner, channels_last, ATTR_BOOL),                                                     \
            .fallback = "0", .doc = "The channels are on the last axis, not on axis 1."            \
    }

/* The size of the last axis; SIZE_UNKNOWN if there is none, or the rank is unknown. */
int64_t size_of_last(const tensor *t);
