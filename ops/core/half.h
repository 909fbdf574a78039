/* Float bit patterns and the 16-bit formats. Branch-free, so loops over them vectorize. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t f32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float f32_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t f64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double f64_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float f16_to_f32(uint16_t half)
{
    uint32_t magnitude = half & 0x7fffu;
    uint32_t normal = (magnitude << 13) + (112u << 23);
    uint32_t bits = magnitude >= 0x7c00u ? normal | 0x7f800000u : normal;
    bits = magnitude > 0x7c00u ? bits | 0x400000u : bits;
    bits = magnitude < 0x400u ? f32_bits((float)(int32_t)magnitude * 0x1p-24f) : bits;
    return f32_from_bits(bits | (half & 0x8000u) << 16);
}

static inline uint16_t f16_from_f32(float value)
{
    uint32_t magnitude = f32_bits(value) & 0x7fffffffu;
    uint32_t half = (magnitude - (112u << 23) + 0xfffu + (magnitude >> 13 & 1u)) >> 13;
    /* Floats just above 0.5 are 2^-24 apart, as FP16 subnormals are: the sum does the rounding. */
    uint32_t subnormal = f32_bits(fabsf(value) + 0.5f) - f32_bits(0.5f);
    half = magnitude < 113u << 23 ? subnormal : half;
    half = magnitude >= 143u << 23 ? 0x7c00u : half;
    half = magnitude > 0x7f800000u ? 0x7e00u | (magnitude >> 13 & 0x3ffu) : half;
    return (uint16_t)(half | (f32_bits(value) >> 16 & 0x8000u));
}

static inline float bf16_to_f32(uint16_t half)
{
    return f32_from_bits((uint32_t)half << 16);
}

static inline uint16_t bf16_from_f32(float value)
{
    uint32_t bits = f32_bits(value);
    return (uint16_t)((isnan(value) ? bits | 0x400000u : bits + 0x7fffu + (bits >> 16 & 1u)) >> 16);
}

/* An inexact result gets an odd last bit, so that a second, coarser rounding sees no false tie. */
static inline float f32_round_to_odd(double value)
{
    float nearest = (float)value;
    uint32_t toward_zero = f32_bits(nearest) - (fabs((double)nearest) > fabs(value) ? 1u : 0u);
    return f32_from_bits(toward_zero | ((double)nearest != value ? 1u : 0u));
}

static inline uint16_t f16_from_f64(double value)
{
    return f16_from_f32(f32_round_to_odd(value));
}

static inline uint16_t bf16_from_f64(double value)
{
    return bf16_from_f32(f32_round_to_odd(value));
}
