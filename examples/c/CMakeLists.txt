cmake_minimum_required(VERSION 3.18)
project(kernel_test LANGUAGES C)

find_package(opserve 0.1 REQUIRED)
add_executable(test_kernel test_kernel.c)
target_link_libraries(test_kernel PRIVATE opserve::opserve m)
