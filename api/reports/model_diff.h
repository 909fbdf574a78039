/* The report of `diff` on a model. docs/diff-and-trace.md lists the keys. */
#pragma once

#include "api/reports/model.h"

typedef struct {
    size_t mismatches, first;
    double worst;
    bool is_measured; /* both runs have this tensor */
} tensor_gap;

/* How the model under one arithmetic parts from the model as the case runs it. */
typedef struct {
    const arithmetic_def *arithmetic;
    const char *refusal;    /* if it does not run the model; then the rest is all zeros */
    tensor_gap *gaps;       /* by tensor */
    bool *fell_back;        /* by node */
    size_t first;           /* the first tensor that differs, or NOWHERE */
    uint64_t their_element; /* at the first difference */
    bool is_match;          /* nothing differs, and no node of either run fell back */
    size_t leader;          /* the first of the divergences that agree with it, itself included */
} divergence;

void reply_model_diff(api_reply *reply, const model_call *base, const char *baseline,
                      const divergence *all, size_t count);
