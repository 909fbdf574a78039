/* What MatMulNBits and MatMulBnb4 have in common: the product of A, input 0, and a matrix of N rows
 * and K columns that input 1 holds in a few bits an element. */
#pragma once

#include "ops/dialects/microsoft/shared/microsoft.h"
#include "ops/families/pipeline.h"

/* The first member of the operator's attribute struct. */
typedef struct {
    int64_t K, N, block_size;
} packed_sizes;

#define PACKED_SIZE_ATTRS                                                                          \
    {ATTR(packed_sizes, K, ATTR_INT), .min = 1, .max = INT32_MAX,                                  \
     .doc = "The size of A's last axis."},                                                         \
        {ATTR(packed_sizes, N, ATTR_INT), .min = 1, .max = INT32_MAX,                              \
         .doc = "The size of Y's last axis."},                                                     \
    {                                                                                              \
        ATTR(packed_sizes, block_size, ATTR_INT),                                                  \
            .min = 16, .max = 1 << 30, .samples = "16|16|32|32|64|128|256",                        \
            .doc = "How many weights share a scale: a power of two."                               \
    }

/* Checks A and the block's size, and sets the output's shape, the work and the tolerance. */
bool infer_packed_product(op_ctx *ctx, op_node *node);

/* Ends a pipeline with the product of `a`, in FP32, and the weights, plus `bias`, which may be
 * NO_VALUE. `unpack` runs on a node with the operator's inputs, and fills [N, K] floats. */
bool finish_packed_product(pipeline *p, op_plan *plan, pipe_value a, pipe_value bias,
                           bool (*unpack)(op_ctx *ctx, const op_node *node, const void *state));

/* For op_def.propose: draws A, and sets K and N. False if the attributes do not bind. */
bool draft_packed_product(op_draft *draft, packed_sizes *sizes);

/* Element `index` of numbers of `bits` bits that lie in bytes from the low bits up. */
static inline int packed_number(const uint8_t *bytes, size_t index, size_t bits)
{
    return bytes[index * bits / 8] >> (index * bits % 8) & ((1 << bits) - 1);
}
