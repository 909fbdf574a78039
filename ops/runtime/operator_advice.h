/* Advice for a name that is no operator's. It goes by the job that the name stands for, and by
 * spelling only for a slip of one key, since most near names are other jobs: softmin, log2. */
#pragma once

#include "ops/core/schema.h"

/* "a, b or c": those that do the job of this bare name, in `dialect` or, if that is NULL, in any.
 * Empty if there are none. */
phrase operators_for_job(const char *name, const op_dialect *dialect);

/* What follows "there is no operator NAME". */
phrase operator_advice(const char *name);

/* By its name, in any letter case; NULL if there is none. */
const op_dialect *dialect_named(const char *name);
