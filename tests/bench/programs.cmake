# Each tests/bench/NAME.c is a program, build/tests/bench_NAME.
add_custom_target(bench_programs)
file(GLOB programs CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
foreach(program ${programs})
    get_filename_component(name ${program} NAME_WE)
    add_executable(bench_${name} ${program})
    target_link_libraries(bench_${name} PRIVATE opserve_server)
    add_dependencies(bench_programs bench_${name})
endforeach()

add_library(log1pf_loop MODULE ${CMAKE_CURRENT_LIST_DIR}/peers/log1pf_loop.c)
target_link_libraries(log1pf_loop PRIVATE m)
set_target_properties(log1pf_loop PROPERTIES C_VISIBILITY_PRESET default)
add_dependencies(bench_programs log1pf_loop)
