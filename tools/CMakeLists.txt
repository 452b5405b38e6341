find_package(CLI11 2.1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS mcrewrite/*.cpp)
add_executable(mcrewrite EXCLUDE_FROM_ALL ${sources})
target_include_directories(mcrewrite PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mcrewrite PRIVATE mcr_driver mcr_targets CLI11::CLI11)
set_source_files_properties(mcrewrite/CommandLine.cpp PROPERTIES COMPILE_DEFINITIONS
                            "MCREWRITE_VERSION=\"${PROJECT_VERSION}\";TABLES_LLVM_VERSION=\"${LLVM_VERSION}\"")
