# Compiles SOURCES into TARGET once for each instruction set. ops/core/isa.c asks the CPU for the
# same features.
function(add_kernels target)
    set(sets scalar)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        list(APPEND sets avx2 avx512)
    elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
        list(APPEND sets neon)
    endif()
    set(flags_scalar -O2 -fno-tree-vectorize)
    set(flags_neon -O3)
    # A short loop that crosses a cache line can run at half its speed.
    set(flags_avx2 -O3 -falign-loops=64 -mavx2 -mfma -mf16c -mbmi2)
    set(flags_avx512 ${flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl
                     -mprefer-vector-width=512)
    foreach(set ${sets})
        string(TOUPPER ${set} upper)
        add_library(kernels_${set} OBJECT ${ARGN})
        target_compile_definitions(kernels_${set} PRIVATE ISA_SUFFIX=${set} KERNELS_${upper})
        target_compile_options(kernels_${set} PRIVATE ${flags_${set}}
                               "$<$<C_COMPILER_ID:Clang>:-Wno-pass-failed;-Wno-bitwise-conditional-parentheses>")
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:kernels_${set}>)
    endforeach()
endfunction()
