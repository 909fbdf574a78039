/* AVX-512's masks, which let a vector end where its data does. */
#pragma once

#include <immintrin.h>
#include <stddef.h>

/* Selects the first `count` of 16 lanes, or all of them. */
static inline __mmask16 first_lanes(size_t count)
{
    return (__mmask16)(count < 16 ? (1u << count) - 1 : 0xffff);
}

/* Likewise of 64 bytes. */
static inline __mmask64 first_bytes(size_t count)
{
    return count < 64 ? (1ull << count) - 1 : ~0ull;
}
