/* What an arithmetic says about one operator. See docs/architecture.md. */
#pragma once

#include "ops/core/schema.h"

/* A claim with only a name says that the operator is the same as in the arithmetic's parents. Each
 * other field replaces theirs, and in the end the operator's own. An operator without a claim
 * is refused, so that no arithmetic gives results that nobody checked. */
typedef struct op_claim {
    const char *op; /* in full: "tflite.ADD" */

    dtype_set types[TYPE_VARIABLES]; /* the datatypes that the implementation accepts */
    const lacked_kernel *lacks;      /* from LACKS(), or LACKS_NOTHING */

    bool (*infer)(op_ctx *ctx, op_node *node);
    /* Optional: whether `prepare` is for this node. One that it declines goes to the parents. */
    bool (*takes)(const op_node *node);
    bool (*prepare)(op_ctx *ctx, const op_node *node, op_plan *plan);
    void (*propose)(struct op_draft *draft);

    /* It has defects that later versions mend, so the arithmetic's children pass over it. */
    bool is_not_inherited;
} op_claim;

#define LACKS_NOTHING ((const lacked_kernel[]){{{0}}})

/* An arithmetic's claim on an operator, then those that its parents have on it. The reference
 * has NULL in place of one. */
typedef struct claim_line {
    size_t count;
    const op_claim *claims[1 + MAX_PARENTS];
} claim_line;

static inline dtype_set claimed_types(const op_def *def, const claim_line *line, type_variable type)
{
    for (size_t i = 0; line && i < line->count; i++)
        if (line->claims[i]->types[type])
            return line->claims[i]->types[type];
    return def->types[type].accepted;
}

static inline const lacked_kernel *claimed_lacks(const op_def *def, const claim_line *line)
{
    for (size_t i = 0; line && i < line->count; i++)
        if (line->claims[i]->lacks)
            return line->claims[i]->lacks;
    return def->lacks;
}

static inline dtype_set node_accepts(const op_node *node, type_variable type)
{
    return claimed_types(node->def, node->claim, type);
}
