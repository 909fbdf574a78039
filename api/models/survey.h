/* One call of a model under each runtime's arithmetic in turn. */
#pragma once

#include "api/models/call.h"
#include "ops/verify/shared_runs.h"

typedef struct {
    const model_call *base;
    const arithmetic_def **arithmetics; /* in their order, ending with NULL */
    size_t count;
    shared_runs runs;
} runtime_survey;

/* Whether that arithmetic belongs in the survey. */
typedef bool survey_filter(const model_call *base, const arithmetic_def *arithmetic);

/* `base` has run, and has kept all its tensors. */
bool survey_start(op_ctx *ctx, const model_call *base, survey_filter *filter, runtime_survey *s);

/* Makes `other` the base's call with every node in arithmetic `index`, and plans it. */
bool survey_plan(api_ctx *api, const runtime_survey *s, size_t index, const bool *wanted,
                 model_call *other);

/* Runs that plan. With `keeps_all`, every tensor that the runtime has gets its values. Go through
 * the indexes in order, and rewind the arena after each. */
bool survey_run(op_ctx *ctx, runtime_survey *s, size_t index, const bool *wanted, bool keeps_all,
                model_call *other);
