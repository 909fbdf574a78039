/* The datatypes. A new one needs a name in the enum here and a row of traits in dtype.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ops/core/minifloat.h"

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
    /* The narrow datatypes. In memory each element has a byte of its own: an integer's is an INT8
     * or UINT8 of the same value, and a float's holds its code in the low bits. */
    DT_I4,
    DT_U4,
    DT_I2,
    DT_U2,
    DT_F8E4M3FN,
    DT_F8E4M3FNUZ,
    DT_F8E5M2,
    DT_F8E5M2FNUZ,
    DT_F8E8M0,
    DT_F6E2M3,
    DT_F6E3M2,
    DT_F4E2M1,
    /* The containers, which hold tensors in place of elements. See container.h. */
    DT_SEQUENCE,
    DT_OPTIONAL,
    /* The compound datatypes, whose elements are not one number each. */
    DT_C64,   /* two FP32s: the real part, then the imaginary one */
    DT_BYTES, /* a string; only byte_string.h may make or read one */
    DT_COUNT
} dtype;

typedef uint32_t dtype_set;

_Static_assert(DT_COUNT < 32, "the sets below are enum constants, so each must fit an int");

#define DT_BIT(type) (1u << (type))

/* Sets for operators' schemas. They leave the narrow and compound datatypes out unless they name
 * them, since few operators take those. To ask what a datatype is, use dtype_is_float and its like.
 */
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
    ON_NARROW = DT_BIT(DT_SEQUENCE) - DT_BIT(DT_F64 + 1), /* all that lie between those two */
    ON_SEQUENCE = DT_BIT(DT_SEQUENCE),
    ON_OPTIONAL = DT_BIT(DT_OPTIONAL),
    ON_CONTAINERS = ON_SEQUENCE | ON_OPTIONAL,
    ON_C64 = DT_BIT(DT_C64),
    ON_BYTES = DT_BIT(DT_BYTES),
    ON_COMPOUND = ON_C64 | ON_BYTES,
};

static inline bool dtype_in(dtype type, dtype_set set)
{
    return (DT_BIT(type) & set) != 0;
}

typedef enum {
    DTYPE_OTHER,
    DTYPE_SIGNED,
    DTYPE_UNSIGNED,
    DTYPE_FLOAT,
} dtype_kind;

typedef struct {
    const char *name;
    const char *numpy_name; /* or ml_dtypes' name */
    dtype_kind kind;
    unsigned char size; /* of an element in memory, in bytes */
    unsigned char bits; /* of an element in a file that packs them */
    float_format format;

    const char *npy_code;         /* a .npy header's `descr` without the byte order */
    const char *safetensors_name; /* NULL if that format lacks it */
    int onnx_number;              /* in TensorProto.DataType */
    int onnx_opset;               /* the first in which an operator takes a narrow datatype */
} dtype_traits;

extern const dtype_traits dtype_table[DT_COUNT];

static inline const char *dtype_name(dtype type)
{
    return dtype_table[type].name;
}

static inline const char *dtype_numpy_name(dtype type)
{
    return dtype_table[type].numpy_name;
}

static inline size_t dtype_size(dtype type)
{
    return dtype_table[type].size;
}

static inline unsigned dtype_bits(dtype type)
{
    return dtype_table[type].bits;
}

static inline bool dtype_is_float(dtype type)
{
    return dtype_table[type].kind == DTYPE_FLOAT;
}

static inline bool dtype_is_signed_integer(dtype type)
{
    return dtype_table[type].kind == DTYPE_SIGNED;
}

static inline bool dtype_is_integer(dtype type)
{
    return dtype_is_signed_integer(type) || dtype_table[type].kind == DTYPE_UNSIGNED;
}

/* The datatype of elements that has either kind of name, in any letter case; else DT_NONE. */
dtype dtype_from_name(const char *name);

/* INT8 or UINT8 for a narrow integer, whose bytes a kernel for that datatype can read as they are.
 * Any other datatype is its own. */
dtype dtype_carrier(dtype type);

/* The bit of an element in memory that is set if it is negative; 0 if there is none. */
uint64_t dtype_sign_bit(dtype type);

/* The range of an integer type or BOOL. */
int64_t dtype_min(dtype type);
uint64_t dtype_max(dtype type);

/* Whether a float type has this NaN or infinity, or rounds this number to a finite one. */
bool dtype_holds_real(dtype float_type, double value);

/* Single elements, for code that is not a kernel. Stores round to nearest, or keep the low bits.
 * The real value of a complex number is its real part, and that of a string is 0. */
double element_real(dtype type, const void *data, size_t index);
int64_t element_integer(dtype type, const void *data, size_t index);
uint64_t element_bits(dtype type, const void *data, size_t index);
void element_set_real(dtype float_type, void *data, size_t index, double value);
void element_set_bits(dtype type, void *data, size_t index, uint64_t bits);
