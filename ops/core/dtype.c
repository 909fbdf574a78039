#include "ops/core/dtype.h"

#include <strings.h>

#include "ops/core/half.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensor bytes are used as they arrive");

/* clang-format off */
const dtype_traits dtype_table[DT_COUNT] = {
    /*            name      NumPy's     kind        size bits format     .npy  safetensors ONNX */
    [DT_NONE] = {"none",   "none",     DTYPE_OTHER},
    [DT_BOOL] = {"BOOL",   "bool",     DTYPE_OTHER,    1,  8, {0},            "b1", "BOOL", 9},
    [DT_I8]   = {"INT8",   "int8",     DTYPE_SIGNED,   1,  8, {0},            "i1", "I8",   3},
    [DT_I16]  = {"INT16",  "int16",    DTYPE_SIGNED,   2, 16, {0},            "i2", "I16",  5},
    [DT_I32]  = {"INT32",  "int32",    DTYPE_SIGNED,   4, 32, {0},            "i4", "I32",  6},
    [DT_I64]  = {"INT64",  "int64",    DTYPE_SIGNED,   8, 64, {0},            "i8", "I64",  7},
    [DT_U8]   = {"UINT8",  "uint8",    DTYPE_UNSIGNED, 1,  8, {0},            "u1", "U8",   2},
    [DT_U16]  = {"UINT16", "uint16",   DTYPE_UNSIGNED, 2, 16, {0},            "u2", "U16",  4},
    [DT_U32]  = {"UINT32", "uint32",   DTYPE_UNSIGNED, 4, 32, {0},            "u4", "U32",  12},
    [DT_U64]  = {"UINT64", "uint64",   DTYPE_UNSIGNED, 8, 64, {0},            "u8", "U64",  13},
    [DT_F16]  = {"FP16",   "float16",  DTYPE_FLOAT,    2, 16, {5, 10, 15},    "f2", "F16",  10},
    [DT_BF16] = {"BF16",   "bfloat16", DTYPE_FLOAT,    2, 16, {8, 7, 127},    "V2", "BF16", 16},
    [DT_F32]  = {"FP32",   "float32",  DTYPE_FLOAT,    4, 32, {8, 23, 127},   "f4", "F32",  1},
    [DT_F64]  = {"FP64",   "float64",  DTYPE_FLOAT,    8, 64, {11, 52, 1023}, "f8", "F64",  11},

    [DT_I4] = {"INT4", "int4", DTYPE_SIGNED, .size = 1, .bits = 4,
               .npy_code = "V1", .onnx_number = 22, .onnx_opset = 21},
    [DT_U4] = {"UINT4", "uint4", DTYPE_UNSIGNED, .size = 1, .bits = 4,
               .npy_code = "V1", .onnx_number = 21, .onnx_opset = 21},
    [DT_I2] = {"INT2", "int2", DTYPE_SIGNED, .size = 1, .bits = 2,
               .npy_code = "V1", .onnx_number = 26, .onnx_opset = 25},
    [DT_U2] = {"UINT2", "uint2", DTYPE_UNSIGNED, .size = 1, .bits = 2,
               .npy_code = "V1", .onnx_number = 25, .onnx_opset = 25},
    [DT_F8E4M3FN] = {"FP8E4M3FN", "float8_e4m3fn", DTYPE_FLOAT, .size = 1, .bits = 8,
                     .format = {4, 3, 7, SPECIALS_HIGHEST}, .npy_code = "V1",
                     .safetensors_name = "F8_E4M3", .onnx_number = 17, .onnx_opset = 19},
    [DT_F8E4M3FNUZ] = {"FP8E4M3FNUZ", "float8_e4m3fnuz", DTYPE_FLOAT, .size = 1, .bits = 8,
                       .format = {4, 3, 8, SPECIALS_MINUS_ZERO}, .npy_code = "V1",
                       .safetensors_name = "F8_E4M3FNUZ", .onnx_number = 18, .onnx_opset = 19},
    [DT_F8E5M2] = {"FP8E5M2", "float8_e5m2", DTYPE_FLOAT, .size = 1, .bits = 8,
                   .format = {5, 2, 15, SPECIALS_IEEE}, .npy_code = "f1",
                   .safetensors_name = "F8_E5M2", .onnx_number = 19, .onnx_opset = 19},
    [DT_F8E5M2FNUZ] = {"FP8E5M2FNUZ", "float8_e5m2fnuz", DTYPE_FLOAT, .size = 1, .bits = 8,
                       .format = {5, 2, 16, SPECIALS_MINUS_ZERO}, .npy_code = "V1",
                       .safetensors_name = "F8_E5M2FNUZ", .onnx_number = 20, .onnx_opset = 19},
    [DT_F8E8M0] = {"FP8E8M0", "float8_e8m0fnu", DTYPE_FLOAT, .size = 1, .bits = 8,
                   .format = {8, 0, 127, SPECIALS_HIGHEST}, .npy_code = "V1",
                   .safetensors_name = "F8_E8M0", .onnx_number = 24, .onnx_opset = 24},
    /* safetensors names the 6-bit floats too, but does not say how they are packed. */
    [DT_F6E2M3] = {"FP6E2M3", "float6_e2m3fn", DTYPE_FLOAT, .size = 1, .bits = 6,
                   .format = {2, 3, 1, SPECIALS_NONE}, .npy_code = "V1",
                   .onnx_number = 27, .onnx_opset = 28},
    [DT_F6E3M2] = {"FP6E3M2", "float6_e3m2fn", DTYPE_FLOAT, .size = 1, .bits = 6,
                   .format = {3, 2, 3, SPECIALS_NONE}, .npy_code = "V1",
                   .onnx_number = 28, .onnx_opset = 28},
    [DT_F4E2M1] = {"FP4E2M1", "float4_e2m1fn", DTYPE_FLOAT, .size = 1, .bits = 4,
                   .format = {2, 1, 1, SPECIALS_NONE}, .npy_code = "V1",
                   .safetensors_name = "F4", .onnx_number = 23, .onnx_opset = 23},

    [DT_SEQUENCE] = {"SEQUENCE", "sequence", DTYPE_OTHER, .size = 8, .bits = 64},
    [DT_OPTIONAL] = {"OPTIONAL", "optional", DTYPE_OTHER, .size = 8, .bits = 64},

    [DT_C64] = {"COMPLEX64", "complex64", DTYPE_OTHER, .size = 8, .bits = 64,
                .npy_code = "c8", .safetensors_name = "C64", .onnx_number = 14},
    [DT_BYTES] = {"BYTES", "bytes_", DTYPE_OTHER, .size = 8, .bits = 64, .onnx_number = 8},
};
/* clang-format on */

static bool has_name(dtype type, const char *name)
{
    return strcasecmp(name, dtype_name(type)) == 0 || strcasecmp(name, dtype_numpy_name(type)) == 0;
}

dtype dtype_from_name(const char *name)
{
    /* FP32 is asked for most, and the narrow datatypes least. */
    for (dtype type = DT_F64; type > DT_NONE; type--)
        if (has_name(type, name))
            return type;
    for (dtype type = DT_F64 + 1; type < DT_COUNT; type++)
        if (!dtype_in(type, ON_CONTAINERS) && has_name(type, name))
            return type;
    return strcasecmp(name, "STRING") == 0 ? DT_BYTES : DT_NONE; /* as ONNX and TFLite call it */
}

dtype dtype_carrier(dtype type)
{
    if (!dtype_in(type, ON_NARROW) || !dtype_is_integer(type))
        return type;
    return dtype_is_signed_integer(type) ? DT_I8 : DT_U8;
}

uint64_t dtype_sign_bit(dtype type)
{
    if (dtype_is_signed_integer(type))
        return (uint64_t)1 << (dtype_bits(dtype_carrier(type)) - 1);
    bool has_sign = dtype_is_float(type) && !format_is_powers_of_two(&dtype_table[type].format);
    return has_sign ? (uint64_t)1 << (dtype_bits(type) - 1) : 0;
}

int64_t dtype_min(dtype type)
{
    return dtype_is_signed_integer(type) ? -(int64_t)dtype_max(type) - 1 : 0;
}

uint64_t dtype_max(dtype type)
{
    if (!dtype_is_integer(type))
        return 1;
    return UINT64_MAX >> (64 - dtype_bits(type) + dtype_is_signed_integer(type));
}

bool dtype_holds_real(dtype float_type, double value)
{
    if (dtype_in(float_type, ON_NARROW))
        return minifloat_holds(&dtype_table[float_type].format, value);
    union {
        uint16_t half;
        float single;
        double whole;
    } rounded;
    element_set_real(float_type, &rounded, 0, value);
    return !isfinite(value) || isfinite(element_real(float_type, &rounded, 0));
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

/* The byte of an element that has fewer than 8 bits, from the low bits of `bits`. */
static uint8_t byte_of_few_bits(dtype type, uint64_t bits)
{
    uint64_t count = (uint64_t)1 << dtype_bits(type), low = bits % count;
    bool is_negative = dtype_is_signed_integer(type) && low >= count / 2;
    return (uint8_t)(is_negative ? low - count : low);
}

void element_set_bits(dtype type, void *data, size_t index, uint64_t bits)
{
    switch (dtype_size(type)) {
    case 1:
        ((uint8_t *)data)[index] =
            dtype_bits(type) < 8 ? byte_of_few_bits(type, bits) : (uint8_t)bits;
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
    uint64_t sign = dtype_is_signed_integer(type) ? (uint64_t)1 << (8 * dtype_size(type) - 1) : 0;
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
    case DT_C64:
        return ((const float *)data)[2 * index];
    case DT_BYTES:
        return 0;
    default:
        if (dtype_is_float(type))
            return minifloat_value(&dtype_table[type].format, ((const uint8_t *)data)[index]);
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
    case DT_F64:
        ((double *)data)[index] = value;
        break;
    default:
        ((uint8_t *)data)[index] = minifloat_code(&dtype_table[float_type].format, value, false);
    }
}
