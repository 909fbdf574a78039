/* The draws that onnxruntime makes on Linux in a session's first run: those of the C++ standard's
 * minstd_rand0, shaped as libstdc++ shapes them. Each step rounds to `lane`, FP32 or FP64. */
#pragma once

#include "ops/core/schema.h"

typedef struct {
    uint64_t state;
    dtype lane;
    bool has_spare;
    double spare; /* normal draws come in pairs */
} random_draws;

/* `seed` counts only if the node has that attribute. */
random_draws start_draws(const op_node *node, double seed, dtype lane);

/* From 0 up to 1. */
double draw_uniform(random_draws *d);

/* Of mean 0 and deviation 1. */
double draw_normal(random_draws *d);

#define RANDOM_NOTES                                                                               \
    "The draws depend on `seed` alone, so every run and every turn of a loop repeats them. A "     \
    "node "                                                                                        \
    "without one gets a fixed seed. With one, they are those of onnxruntime's first run on Linux."
