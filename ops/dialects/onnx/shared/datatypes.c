#include <inttypes.h>

#include "ops/dialects/onnx/shared/onnx.h"

const char *const onnx_datatype_names[] = {
    "UNDEFINED",      "FLOAT",      "UINT8",          "INT8",       "UINT16",     "INT16",
    "INT32",          "INT64",      "STRING",         "BOOL",       "FLOAT16",    "DOUBLE",
    "UINT32",         "UINT64",     "COMPLEX64",      "COMPLEX128", "BFLOAT16",   "FLOAT8E4M3FN",
    "FLOAT8E4M3FNUZ", "FLOAT8E5M2", "FLOAT8E5M2FNUZ", "UINT4",      "INT4",       "FLOAT4E2M1",
    "FLOAT8E8M0",     "UINT2",      "INT2",           "FLOAT6E2M3", "FLOAT6E3M2", NULL,
};

static const dtype by_number[] = {
    [1] = DT_F32,  [2] = DT_U8,   [3] = DT_I8,    [4] = DT_U16,  [5] = DT_I16,
    [6] = DT_I32,  [7] = DT_I64,  [9] = DT_BOOL,  [10] = DT_F16, [11] = DT_F64,
    [12] = DT_U32, [13] = DT_U64, [16] = DT_BF16,
};

dtype onnx_dtype(int64_t number)
{
    return (uint64_t)number < COUNT_OF(by_number) ? by_number[number] : DT_NONE;
}

int onnx_datatype_number(dtype type)
{
    for (size_t number = 0; number < COUNT_OF(by_number); number++)
        if (by_number[number] == type)
            return (int)number;
    return 0;
}

bool onnx_dtype_attribute(op_ctx *ctx, const char *name, int64_t number, dtype *type)
{
    *type = onnx_dtype(number);
    if (*type != DT_NONE)
        return true;
    if (number <= 0 || (uint64_t)number >= COUNT_OF(onnx_datatype_names) - 1)
        return fail_attribute(ctx, name,
                              "%s is %" PRId64 ", which is no datatype; give one such as FLOAT (1)",
                              name, number);
    return fail_key(ctx, ERR_UNSUPPORTED, "/attributes", name,
                    "%s is %s, which opserve lacks; give BOOL, an integer of 8 to 64 bits or a "
                    "float of 16 to 64",
                    name, onnx_datatype_names[number]);
}
