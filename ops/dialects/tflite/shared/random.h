/* The generator of TensorFlow Lite's random operators: Philox 4x32-10, by Salmon and others. */
#pragma once

#include "ops/dialects/tflite/shared/moves.h"

typedef struct {
    int64_t seed, seed2;
} random_options;

extern const attr_def tflite_random_attrs[];

#define RANDOM_NOTES                                                                               \
    "With a seed, the numbers are the runtime's own, over steps too. Where both seeds are 0, the " \
    "runtime takes others by chance, and opserve keeps them. Nodes with equal seeds share one "    \
    "generator here; the runtime gives each its own."

enum { WORDS_PER_BLOCK = 4, WORK_PER_BLOCK = 64 };

/* The blocks of random words that one execution of a node may use. */
typedef struct {
    uint64_t key, stream, first_block;
} random_blocks;

/* In a model, the next execution gets the blocks after these `count`. */
bool take_random_blocks(op_ctx *ctx, const op_node *node, uint64_t count, random_blocks *blocks);

void random_block(const random_blocks *blocks, uint64_t index, uint32_t words[WORDS_PER_BLOCK]);

/* From 0 up to 1. */
static inline float fraction_of_word(uint32_t word)
{
    return (float)(word % (1u << 23)) * 0x1p-23f;
}

/* The variants of the operators that fill a given shape. */
enum { UNIFORM_NUMBERS, NORMAL_NUMBERS };

bool infer_random_fill(op_ctx *ctx, op_node *node);
bool prepare_random_fill(op_ctx *ctx, const op_node *node, op_plan *plan);
void propose_random_fill(op_draft *draft);

/* For op_def.propose: seeds with which the runtime is repeatable. */
void draft_seeds(op_draft *draft);
