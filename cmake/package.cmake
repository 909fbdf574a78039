include(GNUInstallDirs)
install(TARGETS opserve)
install(FILES deploy/package/opserve.service DESTINATION lib/systemd/system)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN *.py EXCLUDE)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)

# The program writes these from its own tables, so it must be able to run here.
if(NOT CMAKE_CROSSCOMPILING)
    set(extras ${PROJECT_BINARY_DIR}/extras)
    install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
        [[${PROJECT_SOURCE_DIR}/deploy/package/write-extras]] [[$<TARGET_FILE:opserve>]] [[${extras}]])")
    set(shared ${CMAKE_INSTALL_DATADIR})
    install(FILES ${extras}/opserve.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${extras}/opserve DESTINATION ${shared}/bash-completion/completions)
    # Debian's zsh looks in the first under /usr, and in the second under /usr/local.
    install(FILES ${extras}/_opserve DESTINATION ${shared}/zsh/vendor-completions)
    install(FILES ${extras}/_opserve DESTINATION ${shared}/zsh/site-functions)
    install(FILES ${extras}/opserve.fish DESTINATION ${shared}/fish/vendor_completions.d)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The opserve maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "bit-exact reference for neural-network operators")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Answers what an operator returns in MindSpore, ONE, TensorFlow Lite or ONNX,\nand why another output differs, over HTTP and on the command line.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Loaded only by `check --server`.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libcurl4 | libcurl4t64")
set(CPACK_STRIP_FILES ON)
include(CPack)
