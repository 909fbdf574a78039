file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(FILTER sources EXCLUDE REGEX "/private_jansson\\.c$")
list_files_for_c(verbs "verbs/*.c" "ENTRY(@file@)")
list_files_for_c(routes "http/routes/*.c" "ENTRY(@file@)")

add_library(opserve_api STATIC ${sources})
pkg_check_modules(API_LIBRARIES REQUIRED IMPORTED_TARGET jansson libzip zlib)
target_link_libraries(opserve_api PUBLIC opserve_ops PkgConfig::API_LIBRARIES)
# Takes <charconv> alone from the C++ library, which is then not needed at run time.
target_link_options(opserve_api PUBLIC -static-libstdc++ -static-libgcc -Wl,--gc-sections)

file(GLOB parts CONFIGURE_DEPENDS */*.cmake)
foreach(part ${parts})
    include(${part})
endforeach()
