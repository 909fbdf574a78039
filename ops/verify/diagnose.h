/* Why a user's outputs differ: the hypotheses that reproduce them, and how sure that is. */
#pragma once

#include "ops/verify/compare.h"

enum { MAX_NEAR_MISSES = 3 };

/* The kinds of mistake that the search covers. */
typedef enum {
    KIND_RUNTIMES,
    KIND_ATTRIBUTES,
    KIND_OPERATORS,
    KIND_OPERANDS,
    KIND_WINDOWS,
    KIND_INTEGERS,
    KIND_PRECISION,
    KIND_STORAGE,
    MISTAKE_KINDS
} mistake_kind;

/* A change to the case that makes opserve give the user's output. All zeros if none does. */
typedef struct {
    const op_entry *op; /* if set, `attributes` are all that this operator is given */
    int opset;
    const op_def *def; /* the version that `attributes` belong to */
    attr_value *attributes;
    size_t attribute_count;
} restatement;

typedef struct {
    const char *name; /* two mistakes at once have both names, joined by '+' */
    phrase detail;
    size_t explained;  /* mismatches that it accounts for */
    size_t mismatches; /* elements that differ from it */
    phrase second_detail;
    const char *known; /* a sentence on the real runtime that does this, or NULL */
    restatement restated;
    bool is_arithmetic; /* then `arithmetic` is part of that change */
    op_arithmetic arithmetic;
    bool is_fixed;       /* one of the causes that are reported however weak the evidence is */
    bool is_inexact;     /* it gives the user's values but for their last bits, or one step */
    bool is_partial;     /* it gives the user's value at each mismatch, and the rest are right */
    bool is_whole_model; /* an arithmetic that gives all the tensors of a model's dump */
    size_t checked;      /* if it was too slow to check at every element: at how many it was */
} finding;

typedef struct {
    finding *items;
    size_t count;
} findings;

/* An input on which the explanations that fit would differ. */
typedef struct {
    op_run run;
    phrase example; /* what each gives at one element */
} deciding_case;

typedef struct {
    findings causes;      /* the likeliest first */
    findings also_fit;    /* those whose fit could well be chance */
    findings near_misses; /* only if nothing fits: those that leave half the mismatches or fewer */
    bool is_conclusive;   /* the first cause, and any that tie with it, is no accident */

    const op_entry *op;
    size_t first_mismatch;
    size_t tried[MISTAKE_KINDS]; /* how many variants of each kind applied */
    size_t tried_pairs;
    bool is_cut_short; /* the case is too large for the whole search */
    const deciding_case *next;
} diagnosis;

/* `outputs` has one comparison for each of the run's outputs, all zeros for one not given. Finds
 * nothing if they all match. */
bool diagnose(op_ctx *ctx, const op_run *run, const tensor_comparison *outputs, diagnosis *result);
