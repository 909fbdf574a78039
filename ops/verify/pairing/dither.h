/* How much noise a model's own rounding explains.
 *
 * Rounding to a grid adds errors whose mean square is a twelfth of a step's square. So does moving
 * one element in twelve by a whole step. The model runs a few more times with its codes, its 16-bit
 * floats and its narrow weights moved like that, and the runs part by as much as it may from the
 * model that it was made from. */
#pragma once

#include "ops/core/random.h"
#include "ops/verify/pairing/side.h"

enum { DITHERED_RUNS = 4 };

typedef struct {
    const model_side *side;
    const tensor *plain;         /* the run that the others follow, as far as it has come */
    tensor *runs[DITHERED_RUNS]; /* NULL for a model that rounds nothing coarsely */
    rng random;
} ditherer;

/* The fewest bits that the model keeps of a real number that it rounds to a coarse grid: 4, 8, 11
 * for FP16, or 16. 0 if there is none. */
unsigned coarsest_bits(const model_side *side);

bool dither_start(op_ctx *ctx, const model_side *side, const tensor *plain, ditherer *d);

/* After the plain run has executed node `index`. */
bool dither_node(op_ctx *ctx, ditherer *d, size_t index);

/* Has the runs go on from the plain one's tensor `t`, which has just been rounded afresh. */
bool dither_restart(op_ctx *ctx, ditherer *d, size_t t);

/* Has them carry an error as large as the one that cutting `reference` to the range of `t` makes.
 */
bool dither_clipping(op_ctx *ctx, ditherer *d, size_t t, const element_map *map,
                     const tensor *reference);

/* The sum of the squared errors that they expect of tensor `t`. */
double dithered_error(const ditherer *d, size_t t);

/* The sum of squared errors that storing the tensor leaves, if it has codes or narrow floats. */
double rounding_error(const tensor *t);
