cmake_minimum_required(VERSION 3.18)
project(opserve VERSION 0.2.0 LANGUAGES C CXX)

option(OPSERVE_WERROR "Treat warnings as errors" OFF)
option(OPSERVE_TESTS "Offer the targets under tests/, which need cmocka" ON)
set(OPSERVE_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The executable, the C library and the Python module are linked from the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# Only the kernels repay -O3's build time and size.
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# Contraction changes bits. Trapping math and errno keep gcc from vectorizing.
add_compile_options(-ffp-contract=off -fno-trapping-math -fno-math-errno)
add_compile_options(-Wall -Wextra -Wconversion -Wno-unused-parameter
                    -Wno-missing-field-initializers -fstack-protector-strong)
add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
if(OPSERVE_WERROR)
    add_compile_options(-Werror)
endif()
if(OPSERVE_SANITIZE)
    add_compile_options(-fsanitize=${OPSERVE_SANITIZE} -fno-sanitize-recover=all -g1
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${OPSERVE_SANITIZE})
    add_compile_definitions(OPSERVE_SANITIZED)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
include(cmake/registry.cmake)
include(cmake/kernels.cmake)

add_subdirectory(ops)
add_subdirectory(api)
add_subdirectory(server)
if(OPSERVE_TESTS AND EXISTS ${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt)
    add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
include(cmake/library.cmake)
if(NOT SKBUILD)
    include(cmake/package.cmake)
endif()
