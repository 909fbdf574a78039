#include "ops/core/dtype.h"

#include <strings.h>

#include "ops/core/half.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensor bytes are used as they arrive");

static const struct {
    const char *name, *numpy_name;
    size_t size;
} dtypes[DT_COUNT] = {
    [DT_NONE] = {"none", "none", 0},    [DT_BOOL] = {"BOOL", "bool", 1},
    [DT_I8] = {"INT8", "int8", 1},      [DT_I16] = {"INT16", "int16", 2},
    [DT_I32] = {"INT32", "int32", 4},   [DT_I64] = {"INT64", "int64", 8},
    [DT_U8] = {"UINT8", "uint8", 1},    [DT_U16] = {"UINT16", "uint16", 2},
    [DT_U32] = {"UINT32", "uint32", 4}, [DT_U64] = {"UINT64", "uint64", 8},
    [DT_F16] = {"FP16", "float16", 2},  [DT_BF16] = {"BF16", "bfloat16", 2},
    [DT_F32] = {"FP32", "float32", 4},  [DT_F64] = {"FP64", "float64", 8},
};

const char *dtype_name(dtype type)
{
    return dtypes[type].name;
}

const char *dtype_numpy_name(dtype type)
{
    return dtypes[type].numpy_name;
}

size_t dtype_size(dtype type)
{
    return dtypes[type].size;
}

dtype dtype_from_name(const char *name)
{
    for (dtype type = DT_COUNT - 1; type > DT_NONE; type--)
        if (strcasecmp(name, dtypes[type].name) == 0 ||
            strcasecmp(name, dtypes[type].numpy_name) == 0)
            return type;
    return DT_NONE;
}

int64_t dtype_min(dtype type)
{
    return dtype_in(type, ON_SIGNED) ? -(int64_t)dtype_max(type) - 1 : 0;
}

uint64_t dtype_max(dtype type)
{
    if (!dtype_in(type, ON_INTEGERS))
        return 1;
    return UINT64_MAX >> (64 - 8 * dtype_size(type) + dtype_in(type, ON_SIGNED));
}

uint64_t element_bits(dtype type, const void *data, size_t index)
{
    switch (dtype_size(type)) {
    case 1:
        return ((const uint8_t *)data)[index];
    case 2:
        return ((const uint16_t *)data)[index];
    case 4:
        return ((const uint32_t *)data)[index];
    default:
        return ((const uint64_t *)data)[index];
    }
}

void element_set_bits(dtype type, void *data, size_t index, uint64_t bits)
{
    switch (dtype_size(type)) {
    case 1:
        ((uint8_t *)data)[index] = (uint8_t)bits;
        break;
    case 2:
        ((uint16_t *)data)[index] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)data)[index] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)data)[index] = bits;
    }
}

int64_t element_integer(dtype type, const void *data, size_t index)
{
    uint64_t bits = element_bits(type, data, index);
    uint64_t sign = dtype_in(type, ON_SIGNED) ? dtype_max(type) + 1 : 0;
    return (int64_t)((bits ^ sign) - sign);
}

double element_real(dtype type, const void *data, size_t index)
{
    switch (type) {
    case DT_F16:
        return f16_to_f32(((const uint16_t *)data)[index]);
    case DT_BF16:
        return bf16_to_f32(((const uint16_t *)data)[index]);
    case DT_F32:
        return ((const float *)data)[index];
    case DT_F64:
        return ((const double *)data)[index];
    case DT_U64:
        return (double)((const uint64_t *)data)[index];
    default:
        return (double)element_integer(type, data, index);
    }
}

void element_set_real(dtype float_type, void *data, size_t index, double value)
{
    switch (float_type) {
    case DT_F16:
        ((uint16_t *)data)[index] = f16_from_f64(value);
        break;
    case DT_BF16:
        ((uint16_t *)data)[index] = bf16_from_f64(value);
        break;
    case DT_F32:
        ((float *)data)[index] = (float)value;
        break;
    default:
        ((double *)data)[index] = value;
    }
}
