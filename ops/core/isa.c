#include "ops/core/isa.h"

#include <strings.h>
#include <sys/auxv.h>

const float opaque_zero = 0;

const char *isa_name(isa set)
{
    static const char *const names[ISA_COUNT] = {"scalar",     "avx2", "avx512",
                                                 "avx512vnni", "neon", "neondot"};
    return names[set];
}

isa isa_from_name(const char *name)
{
    isa set = ISA_SCALAR;
    while (set < ISA_COUNT && strcasecmp(name, isa_name(set)) != 0)
        set++;
    return set;
}

/* The features are those that cmake/kernels.cmake compiles each set with. */
bool isa_is_available(isa set)
{
#if defined(__x86_64__)
    /* Every CPU with AVX2 and FMA has F16C, which clang 14 cannot ask about. */
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                __builtin_cpu_supports("bmi2");
    if (set == ISA_AVX2)
        return avx2;
    if (set == ISA_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (set == ISA_AVX512_VNNI)
        return isa_is_available(ISA_AVX512) && __builtin_cpu_supports("avx512vnni");
#elif defined(__aarch64__)
    if (set == ISA_NEON_DOT)
        return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
    if (set == ISA_NEON)
        return true;
#endif
    return set == ISA_SCALAR;
}

isa isa_best(void)
{
    isa set = ISA_COUNT - 1;
    while (!isa_is_available(set))
        set--;
    return set;
}
