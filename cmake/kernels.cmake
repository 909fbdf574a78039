# Compiles SOURCES into TARGET for one instruction set. ops/core/isa.c asks the CPU for the same
# features.
function(add_kernels_for set target)
    set(flags_scalar -O2 -fno-tree-vectorize)
    set(flags_neon -O3)
    set(flags_neondot ${flags_neon} -march=armv8.2-a+dotprod)
    # A short loop that crosses a cache line can run at half its speed.
    set(flags_avx2 -O3 -falign-loops=64 -mavx2 -mfma -mf16c -mbmi2)
    set(flags_avx512 ${flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl
                     -mprefer-vector-width=512)
    set(flags_avx512vnni ${flags_avx512} -mavx512vnni)
    string(TOUPPER ${set} upper)
    add_library(kernels_${set} OBJECT ${ARGN})
    target_compile_definitions(kernels_${set} PRIVATE ISA_SUFFIX=${set} KERNELS_${upper})
    target_compile_options(kernels_${set} PRIVATE ${flags_${set}}
                           "$<$<C_COMPILER_ID:Clang>:-Wno-pass-failed;-Wno-bitwise-conditional-parentheses>")
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:kernels_${set}>)
endfunction()

# Compiles SOURCES into TARGET once for each instruction set of this architecture. Dot products of
# bytes change only the tiles.
function(add_kernels target)
    set(tiles ${PROJECT_SOURCE_DIR}/ops/kernels/tiles.c)
    # These have hundreds of loops over long rows. gcc would spend over a third of its time on
    # their last few elements.
    set(long_rows arithmetic.c bitwise.c cast.c clamped.c convert.c fusion.c leaky.c logic.c)
    list(TRANSFORM long_rows PREPEND ${PROJECT_SOURCE_DIR}/ops/kernels/)
    set_source_files_properties(${long_rows} PROPERTIES COMPILE_OPTIONS
        "$<$<C_COMPILER_ID:GNU>:--param=vect-epilogues-nomask=0;--param=max-completely-peel-times=4>")
    add_kernels_for(scalar ${target} ${ARGN})
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        add_kernels_for(avx2 ${target} ${ARGN})
        add_kernels_for(avx512 ${target} ${ARGN})
        add_kernels_for(avx512vnni ${target} ${tiles})
    elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
        add_kernels_for(neon ${target} ${ARGN})
        add_kernels_for(neondot ${target} ${tiles})
    endif()
endfunction()
