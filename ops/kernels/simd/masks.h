/* AVX-512's masks, which let a vector end where its data does. */
#pragma once

#include <immintrin.h>
#include <stddef.h>

/* Selects the first `count` of 16 lanes, or all of them. */
static inline __mmask16 first_lanes(size_t count)
{
    return (__mmask16)(count < 16 ? (1u << count) - 1 : 0xffff);
}
