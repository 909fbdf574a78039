/* A hypothesis changes one thing in a call, and the operator itself does the rest. */
#pragma once

#include "ops/verify/compare.h"

typedef struct trial {
    op_ctx *ctx;
    const op_run *run;              /* the reference */
    const tensor_comparison *first; /* of its first output */
    size_t choice;                  /* which of the hypothesis's variants this is */

    /* What the hypothesis may change: */
    op_call call;
    bool skips_run;                  /* `finish` starts from the reference's outputs */
    const int64_t *stray_zero_point; /* for input 0, past the check that it is a code */
    /* Changes `count` values, which are the output's from `start` on. */
    void (*finish)(const struct trial *t, const tensor *reference, size_t start, size_t count,
                   void *values);

    /* What it says of itself: */
    phrase detail;
    attr_value attribute; /* the value that it tried, if `name` is set */
    bool is_arithmetic;   /* call.arithmetic alone reproduces it */
} trial;

typedef struct {
    const char *name;
    /* False if this choice does not apply to the call, or on failure. NULL for special-values. */
    bool (*apply)(trial *t);
    size_t choices;
    bool is_extra; /* not one of the fixed causes */
} hypothesis;

/* The most specific first. */
extern const hypothesis hypotheses[];
extern const size_t hypothesis_count;

/* The units of that list. */
bool try_xnnpack(trial *t), try_optimized(trial *t), try_litert(trial *t), try_micro(trial *t);
bool try_reference(trial *t), try_single_rounding(trial *t), try_float_ties_even(trial *t);
bool try_float_ties_away(trial *t), try_truncation(trial *t), try_other_rounding(trial *t);
bool try_multiplier_precision(trial *t), try_multiplier_width(trial *t);
bool try_max_formula(trial *t), try_missing_rescale(trial *t), try_padding_value(trial *t);
bool try_no_saturation(trial *t);

bool try_wrong_axis(trial *t), try_attribute_value(trial *t), try_measured_slope(trial *t);
bool try_plain_relu(trial *t);
bool try_activation_dropped(trial *t), try_zero_point_ignored(trial *t);
bool try_sign_reinterpreted(trial *t), try_bias_dropped(trial *t), try_per_tensor_scale(trial *t);

bool try_layout_transposed(trial *t), try_tail_unwritten(trial *t), try_naive_log1p(trial *t);
bool try_fp16_precision(trial *t), try_flush_to_zero(trial *t);

enum {
    LISTED_SLOPES = 6,
    MAX_ACTIVATIONS = 24,
    SLOPE_DIGITS = 9,
    ZERO_POINT_CHOICES = 10, /* the output's, then each input's */
    TAIL_WIDTHS = 5,
    OTHER_ROUNDINGS = 6,
};

/* Sets the trial's sentence, and is true. */
#define trial_says(t, ...) (phrase_add(&(t)->detail, __VA_ARGS__), true)

bool trial_means(const trial *t, const char *meaning);
