find_package(CLI11 2.1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS mcrewrite/*.cpp)
if(MCREWRITE_SANITIZE)
  list(FILTER sources EXCLUDE REGEX /Heap.cpp$)
endif()
add_executable(mcrewrite ${sources})
target_include_directories(mcrewrite PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mcrewrite PRIVATE mcr_driver mcr_targets CLI11::CLI11)
target_compile_definitions(mcrewrite PRIVATE MCREWRITE_VERSION="${PROJECT_VERSION}"
                                             TABLES_LLVM_VERSION="${LLVM_VERSION}")
# CLI11 is a large library, all in headers.
set_source_files_properties(mcrewrite/Arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS "${MCR_COLD_OPTIONS}")

file(GLOB sources CONFIGURE_DEPENDS mcrewrite-cc/*.cpp)
add_executable(mcrewrite-cc ${sources})
target_link_libraries(mcrewrite-cc PRIVATE llvm_support)
target_compile_definitions(mcrewrite-cc PRIVATE LLVM_BINDIR="${LLVM_BINDIR}")
mcr_cold_program(mcrewrite-cc)
add_custom_command(TARGET mcrewrite-cc POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink mcrewrite-cc
                   ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mcrewrite-c++)
