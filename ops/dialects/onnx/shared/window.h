/* The attributes that ONNX's convolutions and pools have in common. */
#pragma once

#include "ops/families/window.h"

enum { AUTO_PAD_NOTSET, AUTO_PAD_SAME_UPPER, AUTO_PAD_SAME_LOWER, AUTO_PAD_VALID };

/* The first member of the operator's attribute struct, or all of it. */
typedef struct {
    int auto_pad;
    int_list kernel_shape, pads, strides, dilations;
} onnx_window_attrs;

#define ONNX_WINDOW_LIST(field, least, doc_)                                                       \
    {                                                                                              \
        ATTR(onnx_window_attrs, field, ATTR_INTS), .optional = true, .min = (least),               \
                                                   .max = INT32_MAX, .doc = (doc_)                 \
    }

/* Entries for ATTRS(). Older pools lack dilations, and only pools require kernel_shape. */
#define ONNX_DILATIONS ONNX_WINDOW_LIST(dilations, 1, "Steps between taps; 1 if left out.")
#define ONNX_PADS                                                                                  \
    ONNX_WINDOW_LIST(pads, 0, "Before each spatial axis, then after each; 0 if left out.")
#define ONNX_STRIDES ONNX_WINDOW_LIST(strides, 1, "Steps between windows; 1 if left out.")
#define ONNX_WINDOW_ATTRS(kernel_is_optional)                                                      \
    {ATTR(onnx_window_attrs, auto_pad, ATTR_ENUM), .fallback = "NOTSET",                           \
     .names = NAMES("NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"),                                \
     .doc = "NOTSET uses pads. SAME_UPPER puts an odd padded element last, SAME_LOWER first."},    \
        {ATTR(onnx_window_attrs, kernel_shape, ATTR_INTS), .optional = (kernel_is_optional),       \
         .min = 1, .max = INT32_MAX, .doc = "The window's size on each spatial axis."},            \
        ONNX_PADS, ONNX_STRIDES

/* Checks the attributes against input 0, whose layout is [N, C, spatial...], and against `weights`
 * unless that is NULL. Fills all of `w` that window_resolve reads but ceil_mode. Its rank is
 * RANK_UNKNOWN if nothing tells it; window_resolve takes that too. */
bool onnx_window(op_ctx *ctx, const op_node *node, const tensor *weights, window *w);

/* Refuses a list that is given and has not `count` entries. */
bool onnx_check_list(op_ctx *ctx, const char *name, int_list list, int count, int spatial_rank);

/* [batch, channels, outputs...] of a resolved window. */
shape onnx_window_shape(const window *w, int64_t batch, int64_t channels);

/* For op_def.propose: draws a window and sets the attributes. Its pads are less than its kernel. */
window onnx_draft_window(op_draft *draft);
