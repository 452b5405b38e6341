cmake_minimum_required(VERSION 3.25)
project(mcrewrite VERSION 0.1.0 DESCRIPTION "Register allocator and frame lowerer for LLVM MIR" LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

include(cmake/Llvm.cmake)
include(cmake/Layers.cmake)

add_subdirectory(src)
add_subdirectory(test)
