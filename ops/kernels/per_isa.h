/* Every source file of this folder is compiled once for each instruction set, and exports
 * constants under a name that ends in the set's. Any other function or constant in it is static. */
#pragma once

#include "ops/core/isa.h"

#if defined(__x86_64__)
#define DECLARE_KERNEL(type, name) extern const type name##_scalar, name##_avx2, name##_avx512
#define KERNEL(set, name)                                                                          \
    ((set) >= ISA_AVX512 ? &name##_avx512 : (set) == ISA_AVX2 ? &name##_avx2 : &name##_scalar)
#elif defined(__aarch64__)
#define DECLARE_KERNEL(type, name) extern const type name##_scalar, name##_neon
#define KERNEL(set, name) ((set) >= ISA_NEON ? &name##_neon : &name##_scalar)
#else
#define DECLARE_KERNEL(type, name) extern const type name##_scalar
#define KERNEL(set, name) ((void)(set), &name##_scalar)
#endif

/* The build defines ISA_SUFFIX, and one of KERNELS_SCALAR, _AVX2, _AVX512 and _NEON. */
#define ISA_PASTE(name, suffix) name##_##suffix
#define ISA_EXPAND(name, suffix) ISA_PASTE(name, suffix)
#define ISA_NAME(name) ISA_EXPAND(name, ISA_SUFFIX)

/* For a function that a vectorized loop calls, or whose constant arguments must reach its loops. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* A float bound whose value the compiler cannot see. gcc clamps to a known one with several
 * comparisons and blends, but to an unknown one with one minimum or maximum. */
#define OPAQUE(bound) ((bound) + opaque_zero)

/* A sanitizer would check each copy of the loop's body, which takes minutes to compile. */
#ifdef OPSERVE_SANITIZED
#define UNROLLED _Pragma("GCC unroll 1")
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

/* Precedes a loop whose iterations do not depend on one another. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif
