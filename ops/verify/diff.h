/* One call under each arithmetic and each equivalent operator, grouped by their results. */
#pragma once

#include "ops/verify/compare.h"

typedef struct {
    const op_entry *op;
    op_arithmetic arithmetic;
    size_t group;
    bool is_skipped; /* then `refusal` says why */
    op_error refusal;
} diff_member;

typedef struct {
    const tensor *outputs;          /* of its first member */
    tensor_comparison *differences; /* from the first group's, for each output; NULL for that one */
} diff_group;

typedef struct {
    diff_member *members; /* the call itself first */
    size_t member_count;
    diff_group *groups;
    size_t group_count;
} op_diff;

/* A member joins the first group whose outputs it matches. `tolerance` may be NULL for the
 * operator's own. */
bool diff_run(op_ctx *ctx, const op_run *run, const op_tolerance *tolerance, op_diff *result);
