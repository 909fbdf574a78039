/* A trace as JSON and as text. docs/diff-and-trace.md lists the keys. */
#pragma once

#include "api/reports/text.h"
#include "ops/verify/run.h"

/* Reads a case's "index", a flat index or a list of coordinates in `out`. Leaves `index` alone if
 * `value` is NULL, and then fails only if `out` is empty. */
bool read_index(op_ctx *ctx, const json_t *value, const tensor *out, size_t *index);

/* Traces element `index` of the run's first output, and sets "output", "index", "coordinates",
 * "value", "steps", "constants" and "text" in reply->root. */
bool reply_trace(api_reply *reply, const op_run *run, size_t index);
