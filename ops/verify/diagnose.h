/* Why a user's outputs differ: the hypotheses that reproduce them. */
#pragma once

#include "ops/verify/compare.h"

enum { MAX_HYPOTHESES = 32, MAX_NEAR_MISSES = 3 };

typedef struct {
    const char *name;
    phrase detail;
    attr_value attribute; /* the value that was recovered, if `name` is set */
    bool is_arithmetic;   /* then `arithmetic` reproduces the user's output */
    op_arithmetic arithmetic;
    size_t explained;  /* mismatches that it accounts for */
    size_t mismatches; /* elements that differ from it */
} finding;

typedef struct {
    finding *items;
    size_t count;
} findings;

typedef struct {
    findings causes;      /* the fixed causes that fit, the most specific first */
    findings also_fit;    /* other hypotheses that fit */
    findings near_misses; /* only if nothing fits: those that leave half the mismatches or fewer */
} diagnosis;

/* `outputs` has one comparison for each of the run's outputs, all zeros for one not given. Finds
 * nothing if they all match. */
bool diagnose(op_ctx *ctx, const op_run *run, const tensor_comparison *outputs, diagnosis *result);

/* Bit c of choices[h] stands for choice c of hypothesis h. */
typedef struct {
    uint32_t choices[MAX_HYPOTHESES];
} mistake_set;

/* Adds each variant of a fixed cause that would put the run's outputs out of tolerance. Those that
 * apply to the run, but hide in it, go to `hidden` if that is not NULL. */
bool add_exposed(op_ctx *ctx, const op_run *run, mistake_set *exposed, mistake_set *hidden);

/* What could explain a whole suite's results. Start from all zeros. */
typedef struct {
    bool is_refuted[MAX_HYPOTHESES];
    mistake_set refuted_roundings;  /* a kernel rounds one way in every case */
    finding latest[MAX_HYPOTHESES]; /* how each last explained a mismatch */
} suite_theory;

/* Refutes each hypothesis that does not give these outputs, even if they match the reference. */
bool narrow_theory(op_ctx *ctx, const op_run *run, const tensor_comparison *outputs,
                   suite_theory *theory);
