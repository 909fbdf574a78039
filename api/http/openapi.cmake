# Writes generated/openapi.inc: the document's bytes, as the items of a C array.
set(document ${CMAKE_CURRENT_BINARY_DIR}/openapi.json)
configure_file(${CMAKE_CURRENT_LIST_DIR}/openapi.json ${document} @ONLY)
file(READ ${document} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/openapi.inc CONTENT "${bytes}\n")
