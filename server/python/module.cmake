# The wheel's one shared object. It also holds the command line, so the wheel has the engine once.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
add_library(python_engine MODULE server/python/module.c server/python/job.c server/main.c)
seal_shared_object(python_engine PyInit__engine)
# The stable interface, so that one wheel serves Python 3.11 and later.
set_source_files_properties(server/python/module.c PROPERTIES COMPILE_DEFINITIONS
                            "Py_LIMITED_API=0x030B0000;PY_SSIZE_T_CLEAN")
target_link_libraries(python_engine PRIVATE opserve_server Python::Module)
set_target_properties(python_engine PROPERTIES PREFIX "" OUTPUT_NAME _engine SUFFIX .abi3.so)
install(TARGETS python_engine DESTINATION opserve)
install(FILES server/python/opserve_command.py DESTINATION .)
