/* Finds the tensors of one model, B, that hold what a tensor of another, A, does.
 *
 * B runs node by node. Each tensor that it writes is sought among A's by its values, and B goes on
 * from A's values for it. Errors therefore do not add up, and even the last layer of a quantized
 * model is judged on exact inputs. docs/two-models.md has the whole method. */
#pragma once

#include "ops/verify/pairing/side.h"

/* A smaller tensor may agree within noise by chance. */
enum { FEWEST_TELLING = 4 };

typedef enum {
    PAIR_NONE,
    PAIR_AGREES,
    PAIR_CLIPPED,  /* it agrees with A's values cut to its range, and that cuts off much */
    PAIR_ROUNDING, /* these two were paired by their places in the graphs, and B went on from A */
    PAIR_DEPARTS,
} pair_kind;

typedef struct {
    pair_kind kind;
    size_t reference; /* A's tensor */
    element_map map;
    value_gap gap; /* on A's inputs; its count is 0 if the two have different counts */
} tensor_pair;

typedef struct {
    model_side a, b;
    /* These two are shares of a tensor's energy. */
    double exact;        /* within it, two tensors are equal but for the rounding of FP32 */
    double least_noise;  /* what A's own rounding explains */
    tensor_pair *inputs; /* by B's input; only `reference` and `map` count */
    /* The rest go by B's tensor. */
    tensor_pair *pairs;
    tensor *guided; /* as its node gave it, or A's values where B went on from those */
    double *noise;  /* the sum of squared errors that B's rounding explains */
} model_pairing;

/* Runs B and fills those. Pairs that were made by their places stay. */
bool find_pairs(op_ctx *ctx, model_pairing *p);

/* Whether the gap of B's tensor `t` is within `times` the amplitude of noise that is allowed. */
bool gap_is_noise(const model_pairing *p, size_t t, const value_gap *gap, double times);

/* The pair of two tensors of one count in the order of axes that suits them best. Its kind is
 * PAIR_NONE. */
tensor_pair closest_pair(const tensor *own, size_t reference, const tensor *values);

/* Whether a node writes it from the inputs' values, and it holds numbers. */
bool can_be_paired(const model_side *side, size_t t);

/* The step in which it is written; NOWHERE without steps. */
size_t step_of_tensor(const model_side *side, size_t t);
