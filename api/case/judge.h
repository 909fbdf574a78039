/* A case that holds the user's outputs, held against the reference. */
#pragma once

#include "api/case/call.h"
#include "ops/verify/compare.h"

typedef struct {
    case_call bound;
    op_run run;
    tensor_comparison *outputs; /* one for each of the run's; all zeros if it was not given */
    size_t given_count;
    bool matches;
} judged_case;

/* Runs the case. An output declared in the wrong datatype is left for the comparison to report. */
bool judge_run(op_ctx *ctx, api_case *c, judged_case *j);

/* Compares `given`, which has values, with output `index` of the run. */
bool judge_output(op_ctx *ctx, const api_case *c, judged_case *j, size_t index,
                  const tensor *given);

/* Runs the case, and compares each of its own outputs that has values. */
bool judge_case(op_ctx *ctx, api_case *c, judged_case *j);
