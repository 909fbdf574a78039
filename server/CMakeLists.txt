file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$|/python/[a-z_]+\\.c$")
list_files_for_c(commands "commands/*.c" "ENTRY(@file@)")

add_library(opserve_server STATIC ${sources})
pkg_check_modules(SERVER_LIBRARIES REQUIRED IMPORTED_TARGET libmicrohttpd libuv gnutls)
target_link_libraries(opserve_server PUBLIC opserve_api PkgConfig::SERVER_LIBRARIES)

add_executable(opserve main.c)
target_link_libraries(opserve PRIVATE opserve_server)
set_target_properties(opserve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
