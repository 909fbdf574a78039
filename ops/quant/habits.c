#include "ops/quant/habits.h"

#include "ops/core/half.h"

int64_t held_accumulator(const device_habits *habits, int64_t sum, op_trace *trace)
{
    const int bits = habits->accumulator_bits;
    if (bits == 0)
        return sum;
    const int64_t highest = ((int64_t)1 << (bits - 1)) - 1, lowest = -highest - 1;
    const int64_t saturated = sum < lowest ? lowest : sum > highest ? highest : sum;
    const int64_t wrapped = (int64_t)((uint64_t)sum << (64 - bits)) >> (64 - bits);
    const int64_t held = habits->accumulator_saturates ? saturated : wrapped;
    trace_integer(trace, "narrow_accumulator", held, "the accumulator %s in %d bits",
                  habits->accumulator_saturates ? "saturates" : "wraps", bits);
    return held;
}

/* TF32 has the exponent of FP32 and the ten fraction bits of FP16. */
static float nearest_tf32(float value)
{
    enum { DROPPED_BITS = 13, UNIT = 1 << DROPPED_BITS };
    const uint32_t bits = f32_bits(value), is_odd = bits >> DROPPED_BITS & 1u;
    return isnan(value) ? value : f32_from_bits((bits + UNIT / 2 - 1 + is_odd) / UNIT * UNIT);
}

float held_real(held_precision precision, float value)
{
    switch (precision) {
    case HELD_AS_TF32:
        return nearest_tf32(value);
    case HELD_AS_FP16:
        return f16_to_f32(f16_from_f32(value));
    case HELD_AS_BF16:
        return bf16_to_f32(bf16_from_f32(value));
    default:
        return value;
    }
}
