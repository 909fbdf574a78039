/* The geometry of a window that slides over any number of axes, for convolution and pooling. */
#pragma once

#include "ops/core/draft.h"

enum { MAX_WINDOW_RANK = MAX_RANK - 2 };

typedef enum {
    PADDING_EXPLICIT,   /* `before` and `after` as given; zeros make it VALID */
    PADDING_SAME_UPPER, /* ceil(input / stride) outputs, and an odd padded element comes last */
    PADDING_SAME_LOWER, /* the same, but it comes first */
} window_padding;

/* Tap k of output o reads input o * stride + k * dilation - before. */
typedef struct {
    int64_t input, kernel;    /* either may be SIZE_UNKNOWN, and then so may the output */
    int64_t stride, dilation; /* 1 to INT32_MAX */
    int64_t before, after;    /* within ±INT32_MAX as given */
    int64_t output;
} window_axis;

typedef struct {
    int rank;
    window_padding padding;
    /* A last, partial window counts too, unless it starts past the input. */
    bool ceil_mode;
    window_axis axes[MAX_WINDOW_RANK];
} window;

/* Sets each axis's output, and its padding unless that is explicit. Refuses, as a fault in the
 * shape of `input`, an empty kernel or one that does not fit. Afterwards no position overflows. */
bool window_resolve(op_ctx *ctx, const tensor *input, window *w);

/* From the first tap to the last. */
static inline int64_t window_extent(const window_axis *a)
{
    return (a->kernel - 1) * a->dilation + 1;
}

/* Below 0, or from `input` on, it is padding. */
static inline int64_t window_source(const window_axis *a, int64_t output, int64_t tap)
{
    return output * a->stride + tap * a->dilation - a->before;
}

typedef struct {
    int64_t first, end; /* first <= end */
} tap_range;

/* The taps of one output that are not padding. */
tap_range window_taps(const window_axis *a, int64_t output);

/* The product of the known kernel sizes, for an estimate of work. */
double window_volume(const window *w);

/* For op_def.propose: a kernel, stride and dilation, and an input in which they fit unpadded. */
window_axis draft_window_axis(op_draft *draft, bool may_dilate);
