/* Sorting that a deadline can interrupt. */
#pragma once

#include "ops/core/cancel.h"
#include "ops/core/context.h"

/* Below 0 if item `a` goes first, and above 0 if `b` does. A long comparison uses the pacer. */
typedef int item_order(const void *args, size_t a, size_t b, pacer *pace);

/* Sorts the item numbers in `items`. Equal ones keep their order. */
bool sort_items(op_ctx *ctx, size_t *items, size_t count, item_order *order, const void *args);

/* The numbers below `count`, sorted so. NULL on failure. */
size_t *sorted_items(op_ctx *ctx, size_t count, item_order *order, const void *args);
