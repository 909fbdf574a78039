/* What Attention and QAttention have in common: one product of inputs 0 and 1, plus input 2, gives
 * each token's queries, keys and values side by side. */
#pragma once

#include "ops/dialects/microsoft/shared/heads.h"

enum { SELF_INPUT, SELF_WEIGHTS, SELF_BIAS };

/* `score_bias` may be NO_PORT. */
typedef struct {
    size_t mask, past, score_bias;
} self_ports;

#define SELF_INPUT_DOC "[batch, sequence, input size]"
#define SELF_WEIGHTS_DOC "[input size, the columns of Q, then K, then V]"
#define SELF_PAST_DOC "[2, batch, heads, past keys, head size]: keys, then values"

bool infer_self_attention(op_ctx *ctx, op_node *node, const self_ports *ports);

/* FP32 scratch for the product. */
pipe_value projection_scratch(pipeline *p);

/* Ends the pipeline with the attention over `projected`. */
bool finish_self_attention(pipeline *p, op_plan *plan, const self_ports *ports,
                           pipe_value projected);

/* For op_def.propose. It gives the input and the weights their shapes, but no values. */
void draft_self_attention(op_draft *draft, const self_ports *ports);
