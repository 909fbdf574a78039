#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    DT_NONE, /* not stated yet; on a node's input, an optional one that was left out */
    DT_BOOL,
    DT_I8,
    DT_I16,
    DT_I32,
    DT_I64,
    DT_U8,
    DT_U16,
    DT_U32,
    DT_U64,
    DT_F16,
    DT_BF16,
    DT_F32,
    DT_F64,
    DT_COUNT
} dtype;

typedef uint32_t dtype_set;

#define DT_BIT(type) (1u << (type))

enum {
    ON_BOOL = DT_BIT(DT_BOOL),
    ON_I8 = DT_BIT(DT_I8),
    ON_I16 = DT_BIT(DT_I16),
    ON_I32 = DT_BIT(DT_I32),
    ON_I64 = DT_BIT(DT_I64),
    ON_U8 = DT_BIT(DT_U8),
    ON_U16 = DT_BIT(DT_U16),
    ON_U32 = DT_BIT(DT_U32),
    ON_U64 = DT_BIT(DT_U64),
    ON_F16 = DT_BIT(DT_F16),
    ON_BF16 = DT_BIT(DT_BF16),
    ON_F32 = DT_BIT(DT_F32),
    ON_F64 = DT_BIT(DT_F64),
    ON_SIGNED = ON_I8 | ON_I16 | ON_I32 | ON_I64,
    ON_UNSIGNED = ON_U8 | ON_U16 | ON_U32 | ON_U64,
    ON_INTEGERS = ON_SIGNED | ON_UNSIGNED,
    ON_IEEE_FLOATS = ON_F16 | ON_F32 | ON_F64,
    ON_FLOATS = ON_IEEE_FLOATS | ON_BF16,
    ON_ALL = ON_BOOL | ON_INTEGERS | ON_FLOATS,
};

static inline bool dtype_in(dtype type, dtype_set set)
{
    return (DT_BIT(type) & set) != 0;
}

const char *dtype_name(dtype type);
const char *dtype_numpy_name(dtype type);
size_t dtype_size(dtype type);

/* Takes either kind of name in any letter case; DT_NONE if it is neither. */
dtype dtype_from_name(const char *name);

/* The range of an integer type or BOOL. */
int64_t dtype_min(dtype type);
uint64_t dtype_max(dtype type);

/* Single elements, for code that is not a kernel. Stores round to nearest, or keep the low bits. */
double element_real(dtype type, const void *data, size_t index);
int64_t element_integer(dtype type, const void *data, size_t index);
uint64_t element_bits(dtype type, const void *data, size_t index);
void element_set_real(dtype float_type, void *data, size_t index, double value);
void element_set_bits(dtype type, void *data, size_t index, uint64_t bits);
