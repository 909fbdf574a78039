/* The instruction sets that kernels are built for. All of them give the same bits. */
#pragma once

#include <stdbool.h>

/* A set with dot products of bytes has tiles of its own, and its base's other kernels. */
typedef enum {
    ISA_SCALAR,
    ISA_AVX2,
    ISA_AVX512,
    ISA_AVX512_VNNI,
    ISA_NEON,
    ISA_NEON_DOT,
    ISA_COUNT
} isa;

extern const float opaque_zero; /* for OPAQUE in kernels/per_isa.h */

const char *isa_name(isa set);

/* ISA_COUNT if there is no such name. */
isa isa_from_name(const char *name);

/* Whether this binary holds the set's kernels and this CPU runs them. */
bool isa_is_available(isa set);
isa isa_best(void);
