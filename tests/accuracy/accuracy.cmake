add_executable(accuracy ${CMAKE_CURRENT_LIST_DIR}/accuracy.c ${CMAKE_CURRENT_LIST_DIR}/functions.c)
target_link_libraries(accuracy PRIVATE opserve_ops)
# It runs where it is built, and its loops cover 2^32 inputs.
target_compile_options(accuracy PRIVATE -O3 $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-march=native>)
