# Writes generated/NAME.inc, with one line for each file that matches GLOB, so that adding an
# operator, verb, route or command edits no list. LINE may use @folder@ and @file@.
function(list_files_for_c name glob line)
    file(GLOB paths CONFIGURE_DEPENDS ${glob})
    set(text "")
    foreach(path ${paths})
        get_filename_component(file ${path} NAME_WE)
        get_filename_component(folder ${path} DIRECTORY)
        get_filename_component(folder ${folder} NAME)
        string(CONFIGURE "${line}\n" entry @ONLY)
        string(APPEND text "${entry}")
    endforeach()
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.inc CONTENT "${text}")
endfunction()
