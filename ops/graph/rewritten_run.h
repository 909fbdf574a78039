/* Running a plan whose graph an arithmetic has rewritten, in the terms of the file's graph. */
#pragma once

#include "ops/graph/execute.h"

/* graph_execute_in, for a plan that has `rewritten`. */
bool execute_rewritten(op_ctx *ctx, struct graph_session *session, const graph_plan *plan,
                       const run_request *request, graph_result *result);
