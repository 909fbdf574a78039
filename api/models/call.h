/* From a case that has a model to a call of it. */
#pragma once

#include "api/case/call.h"
#include "api/models/model.h"
#include "ops/graph/execute.h"

typedef struct {
    model *model;
    const graph *graph;
    tensor *inputs;             /* one for each of the graph's */
    op_arithmetic *arithmetics; /* one for each node of the module */
    /* By tensor of the graph's catalog: the case's entry for one that is no input, or NULL. */
    case_tensor **mentioned;
    size_t *listed; /* those tensors, in the case's order; else the model's outputs */
    size_t listed_count;
    bool lists_all;
    size_t steps;            /* 0 if the case states none */
    const tensor *stand_ins; /* optional: for each run_request */
    const bool *exposed;     /* optional: for each plan_request */
    const graph_plan *plan;  /* these two come from model_run */
    graph_result result;
} model_call;

/* Finds the model, sorts the case's tensors into inputs and others, and decodes the inputs. The
 * case may speak only of one step of the main graph. */
bool case_to_model_call(api_ctx *api, api_case *c, value_need need, model_call *call);

/* For the verbs that take `steps` and the tensors of subgraphs; see api/models/unrolled_call.h. The
 * call's inputs then have the shape of one step, and the data of all; model_run gives each wanted
 * tensor of the main graph with a leading axis of steps. */
bool case_to_stepped_call(api_ctx *api, api_case *c, value_need need, model_call *call);

/* The same for a model that the caller has found, and matched the case's names to. */
bool bind_model_call(api_ctx *api, api_case *c, model *m, value_need need, model_call *call);

/* Whether the case names a tensor of a subgraph, a step or a turn. */
bool call_looks_inside(const api_case *c, const model_call *call);

/* Refuses such a case, for a verb that cannot serve it. */
bool check_stays_outside(op_ctx *ctx, const api_case *c, const model_call *call);

/* It lasts as long as the request's arena. A loaded model makes each one once. */
const graph_plan *model_plan(api_ctx *api, const model_call *call, const bool *wanted);

bool model_run(api_ctx *api, model_call *call, const bool *wanted, bool keeps_all);
