/* What EmbedLayerNormalization and QEmbedLayerNormalization have in common. */
#pragma once

#include "ops/dialects/microsoft/shared/skip_norm.h"

/* The ports that both have. Those from WORDS to EMBED_BETA hold floats in the first, and codes in
 * the second. */
enum { INPUT_IDS, SEGMENT_IDS, WORDS, POSITIONS, SEGMENTS, EMBED_GAMMA, EMBED_BETA, EMBED_MASK };

/* The first goes on with the positions' ids. The second has a scale for each tensor of codes, and
 * then a zero point for each. */
enum { POSITION_IDS = EMBED_MASK + 1 };
enum {
    CODED_PORTS = EMBED_MASK - WORDS,
    FIRST_SCALE = EMBED_MASK + 1,
    FIRST_ZERO_POINT = FIRST_SCALE + CODED_PORTS
};

#define EMBED_NORM_NOTES                                                                           \
    "The sum is (word + position) + segment, in FP32. Its moments are found in FP64. "             \
    "The second output counts the ones in each row of the mask, and is 0 without one."

bool infer_embed_norm(op_ctx *ctx, op_node *node);
bool prepare_embed_norm(op_ctx *ctx, const op_node *node, op_plan *plan);
void propose_embed_norm(op_draft *draft);
