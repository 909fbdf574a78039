# Writes generated/web.inc: FILE_ENTRY(name, media type, bytes) for each file of the page.
set(media_type.html "text/html; charset=utf-8")
set(media_type.css "text/css; charset=utf-8")
set(media_type.js "text/javascript; charset=utf-8")
set(media_type.svg "image/svg+xml")

set(web ${CMAKE_CURRENT_LIST_DIR})
file(GLOB web_files CONFIGURE_DEPENDS ${web}/*.html ${web}/*.css ${web}/*.js ${web}/*.svg)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web_files})

set(entries "")
foreach(path ${web_files})
    get_filename_component(name ${path} NAME)
    get_filename_component(suffix ${path} LAST_EXT)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND entries "FILE_ENTRY(\"${name}\", \"${media_type${suffix}}\", \"${bytes}\")\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/web.inc CONTENT "@entries@" @ONLY)
