/* Reading a tensor between its elements, one output element at a time. */
#pragma once

#include "ops/families/points.h"

enum { MOST_NEIGHBOURS = 4 };

/* The positions on one axis that a sample blends. A negative one lies outside, and counts as 0. */
typedef struct {
    int64_t count, positions[MOST_NEIGHBOURS];
    double weights[MOST_NEIGHBOURS];
} neighbours;

/* The two on either side of `coordinate`, on an axis of `size`. */
neighbours linear_neighbours(double coordinate, int64_t size);

/* Samples plane `plane` of a tensor [batch, channels, spatial...], given each spatial axis's
 * neighbours. The magnitude leaves the weights out, since a coordinate's error moves them. */
real_sum interpolate(const tensor *t, size_t plane, const neighbours *axes);
