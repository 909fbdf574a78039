/* Tests of a node's first input, for the `takes` of a claim. */
#pragma once

#include "ops/core/claim.h"

/* Integers that have a scale. */
static inline bool has_codes(const op_node *node)
{
    return tensor_is_quantized(&node->in[0]);
}

/* Integers of a datatype that codes can have, with or without a scale. */
static inline bool has_bytes_or_int16(const op_node *node)
{
    return dtype_in(node->in[0].dtype, ON_I8 | ON_U8 | ON_I16);
}

static inline bool has_bytes(const op_node *node)
{
    return dtype_in(node->in[0].dtype, ON_I8 | ON_U8);
}

static inline bool has_int8(const op_node *node)
{
    return node->in[0].dtype == DT_I8;
}

static inline bool has_int16(const op_node *node)
{
    return node->in[0].dtype == DT_I16;
}

static inline bool has_floats(const op_node *node)
{
    return node->in[0].dtype == DT_F32;
}

static inline bool has_halves(const op_node *node)
{
    return node->in[0].dtype == DT_F16;
}
