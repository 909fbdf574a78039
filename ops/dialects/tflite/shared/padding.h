/* The window options that the convolutions and pools of TensorFlow Lite and ONE have in common. */
#pragma once

#include "ops/families/window.h"

enum { TFLITE_SAME, TFLITE_VALID };

/* Entries for ATTRS(), for a struct with `int padding` and `int64_t stride_h, stride_w`. The
 * schema's default stride is 0, which no kernel takes. */
#define TFLITE_STEP_ATTR(owner, field, doc_)                                                       \
    {                                                                                              \
        ATTR(owner, field, ATTR_INT), .fallback = "1", .min = 1, .max = INT32_MAX, .doc = (doc_)   \
    }
#define TFLITE_WINDOW_ATTRS(owner)                                                                 \
    {ATTR(owner, padding, ATTR_ENUM), .fallback = "SAME", .names = NAMES("SAME", "VALID"),         \
     .doc = "SAME puts an odd padded element last."},                                              \
        TFLITE_STEP_ATTR(owner, stride_h, "Rows between windows."),                                \
        TFLITE_STEP_ATTR(owner, stride_w, "Columns between windows.")

static inline window tflite_window(int padding, window_axis height, window_axis width)
{
    return (window){.rank = 2,
                    .padding = padding == TFLITE_SAME ? PADDING_SAME_UPPER : PADDING_EXPLICIT,
                    .axes = {height, width}};
}
