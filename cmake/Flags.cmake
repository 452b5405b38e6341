set(MCREWRITE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
option(MCREWRITE_FUZZ "Build the libFuzzer targets; needs clang" OFF)
option(MCREWRITE_LTO "Optimise Release builds across files" ON)

# Parsing the headers takes longer than compiling most files does, so each folder is compiled as one unit.
if(NOT DEFINED CMAKE_UNITY_BUILD AND CMAKE_BUILD_TYPE MATCHES "^(Release|RelWithDebInfo)$")
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # It takes the sources of a unity build for headers.
  add_compile_options(-Wno-subobject-linkage)
  if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # These are raised, wrongly, inside the library's strings once they are inlined.
    add_compile_options(-Wno-restrict -Wno-nonnull -Wno-stringop-overflow -Wno-stringop-overread)
    add_link_options(-Wno-stringop-overflow -Wno-stringop-overread)
  endif()
endif()

if(MCREWRITE_SANITIZE)
  add_compile_options(-fsanitize=${MCREWRITE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -UNDEBUG)
  add_link_options(-fsanitize=${MCREWRITE_SANITIZE})
  # Debian's LLVM has no type information for this check to read.
  add_compile_options(-fno-sanitize=vptr)
endif()
if(MCREWRITE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT MCREWRITE_SANITIZE AND NOT MCREWRITE_FUZZ)
  # Loading the shared C++ library and relocating a position-independent program would take longer than
  # rewriting a small file does.
  add_compile_options(-fno-pie -ffunction-sections -fdata-sections)
  add_link_options(-no-pie -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:--as-needed)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # With its usual limits it stops inlining even one-line accessors.
    add_compile_options(--param=inline-unit-growth=200 --param=large-function-growth=400
                        --param=early-inlining-insns=30)
  endif()
  if(MCREWRITE_LTO)
    include(CheckIPOSupported)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION LANGUAGES CXX)
  endif()
endif()

if(CMAKE_INTERPROCEDURAL_OPTIMIZATION AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # The libraries also hold machine code, so that the test programs link without compiling them all again.
  set(MCR_LIBRARY_OPTIONS -ffat-lto-objects)
  set(MCR_COLD_LINK_OPTIONS -fno-lto)
endif()

# For code that takes longer to optimise than to run.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  set(MCR_COLD_OPTIONS -O1 -fno-lto)
endif()

# mcr_cold_program(NAME [OPTION...]): compiles a program's own sources quickly, with OPTIONs in a Release build.
function(mcr_cold_program name)
  set_target_properties(${name} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  target_compile_options(${name} PRIVATE ${MCR_COLD_OPTIONS} "$<$<CONFIG:Release>:${ARGN}>")
  target_link_options(${name} PRIVATE ${MCR_COLD_LINK_OPTIONS})
endfunction()
