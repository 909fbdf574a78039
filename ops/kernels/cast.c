#include "ops/kernels/cast.h"

#include <tgmath.h>

#define COPY(suffix, T, Wrap, unused) UNARY_ROW(copy_##suffix, NO_ARGS, T, T, x)
EACH_UNSIGNED(COPY, )

#define TRUNCATIONS(suffix, T, Wrap, unused)                                                       \
    UNARY_ROW(to_i32_##suffix, NO_ARGS, T, int32_t, fabs(x) < (T)0x1p31 ? x : (T)-0x1p31)          \
    UNARY_ROW(to_i64_##suffix, NO_ARGS, T, int64_t, fabs(x) < (T)0x1p63 ? x : (T)-0x1p63)          \
    UNARY_ROW(to_u64_##suffix, NO_ARGS, T, uint64_t,                                               \
              x >= (T)0x1p64   ? 0                                                                 \
              : x >= (T)0x1p63 ? (uint64_t)x                                                       \
                               : (uint64_t)(int64_t)(x > (T)-0x1p63 ? x : (T)-0x1p63))
EACH_FLOAT(TRUNCATIONS, )

/* The highest INT32 has the lowest's bits inverted. */
UNARY_ROW(saturate_f32, NO_ARGS, float, int32_t,
          (int32_t)(fabs(x) < 0x1p31f ? x : -0x1p31f) ^ (x < 0x1p31f ? 0 : -1))

const row_kernel ISA_NAME(saturate_to_i32) = {{[DT_F32] = saturate_f32}, DT_I32};
const row_kernel ISA_NAME(identity) = {
    {UNSIGNED_ROWS(copy), [DT_BOOL] = copy_u8, [DT_I8] = copy_u8, [DT_I16] = copy_u16,
     [DT_F16] = copy_u16, [DT_BF16] = copy_u16, [DT_I32] = copy_u32, [DT_F32] = copy_u32,
     [DT_I64] = copy_u64, [DT_F64] = copy_u64}};
const row_kernel ISA_NAME(truncate_to_i32) = {{FLOAT_ROWS(to_i32)}, DT_I32};
const row_kernel ISA_NAME(truncate_to_i64) = {{FLOAT_ROWS(to_i64)}, DT_I64};
const row_kernel ISA_NAME(truncate_to_u64) = {{FLOAT_ROWS(to_u64)}, DT_I64};
