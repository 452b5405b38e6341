set(MCREWRITE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
option(MCREWRITE_FUZZ "Build the libFuzzer targets; needs clang" OFF)
option(MCREWRITE_LTO "Optimise Release builds across files" ON)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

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
  if(MCREWRITE_LTO)
    include(CheckIPOSupported)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION LANGUAGES CXX)
  endif()
endif()
