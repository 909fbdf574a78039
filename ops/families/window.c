#include "ops/families/window.h"

#include <inttypes.h>

/* With kernels, strides and dilations within INT32, this keeps every position within INT64. */
#define LONGEST_AXIS ((int64_t)1 << 60)

static int64_t divide_up(int64_t a, int64_t b)
{
    /* Pools come here for each line, mostly with no dilation, and a division is slow. */
    return b == 1 ? a : (a + b - 1) / b;
}

static void pad_to_same(window_axis *a, window_padding padding)
{
    a->output = divide_up(a->input, a->stride);
    if (a->kernel == SIZE_UNKNOWN)
        return;
    int64_t total = (a->output - 1) * a->stride + window_extent(a) - a->input;
    total = total > 0 ? total : 0;
    a->before = (total + (padding == PADDING_SAME_LOWER)) / 2;
    a->after = total - a->before;
}

/* 0 if no window fits. */
static int64_t count_windows(const window_axis *a, bool ceil_mode)
{
    int64_t slack = a->input + a->before + a->after - window_extent(a);
    slack += ceil_mode ? a->stride - 1 : 0;
    if (slack < 0)
        return 0;
    int64_t last = slack / a->stride;
    return ceil_mode && window_source(a, last, 0) >= a->input ? last : last + 1;
}

bool window_resolve(op_ctx *ctx, const tensor *input, window *w)
{
    for (int i = 0; i < w->rank; i++) {
        window_axis *a = &w->axes[i];
        a->output = SIZE_UNKNOWN;
        if (a->kernel == 0 || a->kernel > INT32_MAX)
            return fail_shape(ctx, input,
                              "the window has size %" PRId64 " on spatial axis %d; give 1 to %d",
                              a->kernel, i, INT32_MAX);
        if (a->input > LONGEST_AXIS)
            return fail_shape(ctx, input,
                              "%s has size %" PRId64 " on spatial axis %d; give at most 2^60",
                              input->name, a->input, i);
        if (a->input == SIZE_UNKNOWN)
            continue;
        if (w->padding != PADDING_EXPLICIT)
            pad_to_same(a, w->padding);
        else if (a->kernel != SIZE_UNKNOWN && (a->output = count_windows(a, w->ceil_mode)) == 0)
            return fail_shape(ctx, input,
                              "the window spans %" PRId64 " on spatial axis %d, but %s has %" PRId64
                              " there, padding included; pad it, or give a smaller window",
                              window_extent(a), i, input->name, a->input + a->before + a->after);
    }
    return true;
}

tap_range window_taps(const window_axis *a, int64_t output)
{
    int64_t start = window_source(a, output, 0);
    int64_t first = start < 0 ? divide_up(-start, a->dilation) : 0;
    int64_t end = start < a->input ? divide_up(a->input - start, a->dilation) : 0;
    end = end < a->kernel ? end : a->kernel;
    return (tap_range){first < end ? first : end, end};
}

double window_volume(const window *w)
{
    double volume = 1;
    for (int i = 0; i < w->rank; i++)
        volume *= w->axes[i].kernel == SIZE_UNKNOWN ? 1 : (double)w->axes[i].kernel;
    return volume;
}

window_axis draft_window_axis(op_draft *draft, bool may_dilate)
{
    if (draft->is_example)
        return (window_axis){.input = 3, .kernel = 2, .stride = 1, .dilation = 1};
    window_axis a = {.input = draft_size(draft), .stride = 1, .dilation = 1};
    a.kernel = rng_between(draft->rng, 1, rng_one_in(draft->rng, 6) ? 5 : 3);
    if (rng_one_in(draft->rng, 2))
        a.stride = rng_between(draft->rng, 1, 3);
    if (may_dilate && rng_one_in(draft->rng, 3))
        a.dilation = rng_between(draft->rng, 2, 3);
    while (window_extent(&a) > draft->max_size)
        a.kernel--;
    if (a.input < window_extent(&a))
        a.input += window_extent(&a) - 1;
    a.input = a.input < draft->max_size ? a.input : draft->max_size;
    return a;
}
