# Puts the page, the manual and the page's samples into the binary; see cmake/web_files.cmake.
set(web ${CMAKE_CURRENT_LIST_DIR})
set(docs ${PROJECT_SOURCE_DIR}/docs)
file(GLOB web_files CONFIGURE_DEPENDS ${web}/*.html ${web}/*.css ${web}/*.js ${web}/*.svg)
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${docs}/*.md ${docs}/*.png ${docs}/*.svg)
set(samples models/tiny.tflite image.npy device.npz
            conversion/float.tflite conversion/ported.onnx conversion/image.npy)
list(TRANSFORM samples PREPEND ${PROJECT_SOURCE_DIR}/examples/)
list(APPEND web_files ${PROJECT_SOURCE_DIR}/README.md ${manual} ${samples})

set(web_table ${PROJECT_BINARY_DIR}/generated/web_table.c)
set(web_script ${PROJECT_SOURCE_DIR}/cmake/web_files.cmake)
add_custom_command(
    OUTPUT ${web_table}
    COMMAND ${CMAKE_COMMAND} -Droot=${PROJECT_SOURCE_DIR} -DPROJECT_VERSION=${PROJECT_VERSION}
            "-Dpaths=${web_files}" -Doutput=${web_table} -P ${web_script}
    DEPENDS ${web_files} ${web_script}
    VERBATIM)
target_sources(opserve_api PRIVATE ${web_table})
