configure_file(support/lit.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lit @ONLY
               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

function(mcr_unit_test name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE mcr_driver mcr_targets GTest::gtest_main)
  mcr_cold_program(${name} -O0)
endfunction()

# `unit-tests` holds them all. Each file is also a program of its own name, which is quicker to build.
find_package(GTest)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
if(GTest_FOUND AND unit_sources)
  mcr_unit_test(unit-tests ${unit_sources})
  foreach(source IN LISTS unit_sources)
    cmake_path(GET source STEM name)
    mcr_unit_test(${name} ${source})
    set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
endif()

# Without the option they are only listed, so that the linters know how to compile them.
add_library(fuzz-mutator OBJECT EXCLUDE_FROM_ALL fuzz/Mutator.cpp)
target_compile_options(fuzz-mutator PRIVATE -fno-sanitize=all)
foreach(part Parser Pipeline)
  string(TOLOWER fuzz-${part} name)
  if(MCREWRITE_FUZZ)
    add_executable(${name} fuzz/${part}Fuzzer.cpp)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${name} PRIVATE fuzz-mutator)
  else()
    add_library(${name} OBJECT EXCLUDE_FROM_ALL fuzz/${part}Fuzzer.cpp)
  endif()
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE mcr_driver mcr_targets)
endforeach()

file(GLOB interpreter_sources CONFIGURE_DEPENDS interpreter/*.cpp)
add_executable(mcr-interpret ${interpreter_sources})
target_link_libraries(mcr-interpret PRIVATE mcr_text mcr_targets)
mcr_cold_program(mcr-interpret)
# Each machine has its own meaning for names such as `Word` and `load`.
set_source_files_properties(interpreter/Alpha.cpp interpreter/CellSpu.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
