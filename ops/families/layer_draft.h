/* Values for generated convolutions and matrix products. */
#pragma once

#include "ops/core/draft.h"

typedef struct {
    tensor *input, *weights, *output; /* their datatypes and the inputs' shapes are final */
    tensor *bias;                     /* may be NULL or absent */
    double terms;                     /* in each sum */
    int channel_axis;                 /* of the weights; -1 for one scale only */
    bool is_symmetric;                /* the weights' zero points are 0 */
} layer_draft;

/* Floats get finite values. Integers get codes and quantization under which few outputs saturate;
 * one time in three the ratios are powers of two and the codes small, so that ties are common.
 * Some others have huge biases at the edge of a tie, where the multiplier's last bits show. */
void draft_layer_values(op_draft *draft, const layer_draft *layer);

/* A count of channels that sometimes passes the width of a vector. */
int64_t draft_channels(op_draft *draft);
