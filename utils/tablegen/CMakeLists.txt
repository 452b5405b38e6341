# The only program here that links LLVM's code generator. It runs during the build and is not installed.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mcr-tablegen ${sources})
target_include_directories(mcr-tablegen PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(mcr-tablegen SYSTEM PRIVATE ${LLVM_INCLUDEDIR})
target_link_libraries(mcr-tablegen PRIVATE ${LLVM_LIBDIR}/libLLVM.so)
mcr_cold_program(mcr-tablegen)
# Most of its time is spent inside LLVM, whose library is not built for sanitizers.
target_compile_options(mcr-tablegen PRIVATE -O1 -fno-sanitize=all)
target_link_options(mcr-tablegen PRIVATE -fno-sanitize=all)
