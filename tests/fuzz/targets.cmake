# Each tests/fuzz/targets/NAME.c is a libFuzzer program, tests/fuzz_NAME. tests/fuzz/run builds them.
file(GLOB support CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/support/*.c)
add_library(fuzz_support STATIC ${support})
target_link_libraries(fuzz_support PUBLIC opserve_server)

add_custom_target(fuzz_targets)
file(GLOB targets CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/targets/*.c)
foreach(target ${targets})
    get_filename_component(name ${target} NAME_WE)
    add_executable(fuzz_${name} ${target})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzz_targets fuzz_${name})
endforeach()

# Kernels take most of a build's time, and their branches tell the fuzzer little. These builds never
# run AVX-512, which shares AVX2's source.
if(OPSERVE_SANITIZE MATCHES "fuzzer|thread")
    foreach(set scalar avx2 neon)
        if(TARGET kernels_${set})
            target_compile_options(kernels_${set} PRIVATE -O1
                                   $<$<C_COMPILER_ID:Clang>:-fno-sanitize=fuzzer-no-link>)
        endif()
    endforeach()
    if(TARGET kernels_avx512)
        target_compile_options(kernels_avx512 PRIVATE -O0 -fno-sanitize=all)
    endif()
endif()
