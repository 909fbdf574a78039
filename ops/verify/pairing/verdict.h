/* Where one model, B, first departs from another, A, and what noise each of its layers adds. */
#pragma once

#include "ops/verify/pairing/changes.h"

/* A pair in the two models' own runs. */
typedef struct {
    value_gap overall;
    /* Against what A's nodes make of B's own earlier tensors: the error that was added since those.
     * Its count is 0 if another pair of that tensor of A has it. */
    value_gap added;
} pair_measures;

typedef struct {
    model_pairing pairing;
    pair_measures *measures; /* by B's tensor, for those that have a pair of one count */
    size_t first;            /* B's tensor that departs first, or NOWHERE for a match */
    size_t node;             /* B's node to blame */
    explanation why;
    size_t unpaired_outputs; /* of either model, beyond the other's number of outputs */
} pair_verdict;

/* The pairing has its sides and inputs. With a `tolerance`, which may be NULL, the outputs of B's
 * own run must also be that near to A's. */
bool judge_models(op_ctx *ctx, const op_tolerance *tolerance, pair_verdict *v);

/* For verdict.c. */

/* Pairs by their places the first tensors that do not agree on the way to an output that does not.
 * `why->tensor` is B's, or NOWHERE if there is none. With `is_cleared`, which goes by B's tensor,
 * it first looks at every other layer end that has no pair. */
bool pair_next_departure(op_ctx *ctx, model_pairing *p, const bool *is_cleared, bool seeks_cause,
                         explanation *why);

/* How many pairs agree. */
size_t count_agreeing(const model_pairing *p);

/* Adds the causes that the two tensors' values show by themselves. */
void explain_by_values(const model_pairing *p, size_t t, explanation *why);
