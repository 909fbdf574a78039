/* A module with the plans that were made for it. */
#pragma once

#include "api/case/case.h"
#include "ops/graph/plan.h"

typedef struct model {
    const char *name, *version;
    graph graph; /* the main one */
    /* These two are NULL for a model that came with its request. */
    struct plan_cache *plans;
    const op_error *refusal; /* also NULL if some arithmetic can compute its outputs */
} model;

/* The model that a case names or brings, which settles the case's unsettled words. It lasts as long
 * as the request's arena. */
model *model_of_case(api_ctx *api, api_case *c);

/* Refuses a loaded model whose outputs no arithmetic can compute. It takes no time. */
bool model_check_runnable(op_ctx *ctx, const model *m);
