# `cmake --install`, and the .deb and tarball that `cpack` makes.
include(GNUInstallDirs)

install(TARGETS mcrewrite mcrewrite-cc)
install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mcrewrite-c++ TYPE BIN)

foreach(page mcrewrite mcrewrite-cc mcrewrite-c++)
  configure_file(packaging/${page}.1.in man/${page}.1 @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/man/${page}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endforeach()
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME mcrewrite)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples packaging/licences TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The mcrewrite developers")
set(CPACK_PACKAGE_DESCRIPTION "Reads LLVM 22 machine IR, allocates registers, folds memory operands and lays
out frames, checks the result against the input, and prints MIR that llc
finishes. Includes the drop-in compilers mcrewrite-cc and mcrewrite-c++.")
set(CPACK_PACKAGE_FILE_NAME mcrewrite-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only the drop-in compilers need them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, llvm-22")
include(CPack)
