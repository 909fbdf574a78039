#include "ops/core/arithmetic.h"

#include <math.h>
#include <string.h>

const arithmetic_def reference_arithmetic = {
    .name = "reference",
    .title = "the reference kernel",
    .recognized_by = "It is each operator's own definition, and the default.",
    .departures = "None.",
};

float arithmetic_multiply_add(const op_arithmetic *arithmetic, float a, float b, float c)
{
    return arithmetic_base(arithmetic)->fuses_multiply_add ? fmaf(a, b, c) : a * b + c;
}

static bool habits_equal(const device_habits *a, const device_habits *b)
{
    const bool have_one_table =
        a->table == b->table ||
        (a->table && b->table &&
         memcmp(a->table, b->table, CODE_TABLE_SIZE * sizeof *a->table) == 0);
    return a->accumulator_bits == b->accumulator_bits &&
           a->accumulator_saturates == b->accumulator_saturates &&
           a->works_in_floats == b->works_in_floats && a->clamp == b->clamp &&
           a->operands == b->operands && a->sums == b->sums && a->results == b->results &&
           have_one_table;
}

static bool has_habits(const op_arithmetic *arithmetic)
{
    return !habits_equal(&arithmetic->habits, &(device_habits){0});
}

bool arithmetic_needs_multiplier(const op_arithmetic *arithmetic)
{
    return arithmetic->is_custom &&
           (!has_habits(arithmetic) || arithmetic->rounding != ROUND_NATIVE ||
            arithmetic->precision != RATIO_NATIVE || arithmetic->multiplier_bits > 0);
}

op_arithmetic arithmetic_without_multiplier(const op_arithmetic *arithmetic)
{
    return (op_arithmetic){arithmetic->base, has_habits(arithmetic), .habits = arithmetic->habits};
}

bool arithmetic_equal(const op_arithmetic *a, const op_arithmetic *b)
{
    return arithmetic_base(a) == arithmetic_base(b) && a->is_custom == b->is_custom &&
           a->rounding == b->rounding && a->precision == b->precision &&
           a->multiplier_bits == b->multiplier_bits && a->cuts_multiplier == b->cuts_multiplier &&
           a->faults == b->faults && habits_equal(&a->habits, &b->habits);
}

const char *arithmetic_name(const op_arithmetic *arithmetic)
{
    return arithmetic->is_custom ? CUSTOM_ARITHMETIC_NAME : arithmetic_base(arithmetic)->name;
}

const char *const rounding_names[ROUND_COUNT + 1] = {
    [ROUND_NATIVE] = "native",
    [ROUND_DOUBLE] = "double",
    [ROUND_DOUBLE_UP] = "double-up",
    [ROUND_HALF_UP] = "half-up",
    [ROUND_HALF_AWAY] = "half-away",
    [ROUND_HALF_EVEN] = "half-even",
    [ROUND_FLOOR] = "floor",
    [ROUND_TOWARD_ZERO] = "toward-zero",
    [ROUND_FP32_HALF_EVEN] = "fp32-half-even",
    [ROUND_FP32_HALF_AWAY] = "fp32-half-away",
    [ROUND_FP32_TOWARD_ZERO] = "fp32-toward-zero",
    [ROUND_FP64_HALF_AWAY] = "fp64-half-away",
};

const char *const precision_names[RATIO_COUNT + 1] = {
    [RATIO_NATIVE] = "native",
    [RATIO_FLOAT] = "float",
    [RATIO_MIXED] = "mixed",
    [RATIO_DOUBLE] = "double",
    [RATIO_FLOAT_WEIGHTS_FIRST] = "float-weights-first",
    [RATIO_FLOAT_INPUT_FIRST] = "float-input-first",
    [RATIO_FLOAT_RECIPROCAL] = "float-reciprocal",
};

const char *const clamp_names[CLAMP_COUNT + 1] = {
    [CLAMP_NATIVE] = "native",
    [CLAMP_SYMMETRIC] = "symmetric",
    [CLAMP_NONE] = "none",
};

const char *const held_precision_names[HELD_COUNT + 1] = {
    [HELD_AS_FP32] = "FP32",
    [HELD_AS_TF32] = "TF32",
    [HELD_AS_FP16] = "FP16",
    [HELD_AS_BF16] = "BF16",
};
