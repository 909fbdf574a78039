# libopserve.so, and under scikit-build-core the Python module in its place. Both are linked from the
# executable's objects.
find_library(JANSSON_ARCHIVE libjansson.a HINTS ${API_LIBRARIES_LIBRARY_DIRS} REQUIRED)
set(private_jansson ${PROJECT_BINARY_DIR}/generated/libjansson.a)
add_custom_command(OUTPUT ${private_jansson} DEPENDS ${JANSSON_ARCHIVE}
                   COMMAND ${CMAKE_OBJCOPY} --redefine-sym stdin=jansson_stdin ${JANSSON_ARCHIVE}
                           ${private_jansson})

# Makes TARGET export only the symbols that match PATTERN, and keep its jansson to itself.
function(seal_shared_object target pattern)
    set(exports ${PROJECT_BINARY_DIR}/generated/${target}.map)
    file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: ${pattern}; local: *; };\n")
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/api/library/private_jansson.c
                                     ${private_jansson})
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--as-needed
                        LINKER:--whole-archive,${private_jansson},--no-whole-archive)
endfunction()

if(SKBUILD)
    include(server/python/module.cmake)
    return()
endif()

add_library(opserve_library SHARED)
seal_shared_object(opserve_library "opserve_*")
# This draws the file with the entry points out of the archive, and that draws the rest.
target_link_options(opserve_library PRIVATE LINKER:--undefined=opserve_version)
target_link_libraries(opserve_library PRIVATE opserve_api)
set_target_properties(opserve_library PROPERTIES OUTPUT_NAME opserve EXPORT_NAME opserve
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      PUBLIC_HEADER api/library/opserve.h)
# Whoever has built the executable can then install.
add_dependencies(opserve opserve_library)

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
install(TARGETS opserve_library EXPORT opserve INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT opserve NAMESPACE opserve:: FILE opserveConfig.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/opserve)
write_basic_package_version_file(opserveConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/opserveConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/opserve)

# Its paths are relative, since the prefix may be chosen as late as `cmake --install`.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(api/library/opserve.pc.in opserve.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/opserve.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
