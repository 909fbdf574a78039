file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.c)
list(REMOVE_ITEM sources ${kernels})
list_files_for_c(operators "dialects/*/*.c" "OPERATOR(@folder@, @file@)")

add_library(opserve_ops STATIC ${sources})
add_kernels(opserve_ops ${kernels})
find_library(SLEEF_LIBRARY sleef REQUIRED)
target_link_libraries(opserve_ops PUBLIC ${SLEEF_LIBRARY} Threads::Threads m)
