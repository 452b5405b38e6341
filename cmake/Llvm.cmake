# Finds LLVM 22. LLVM's own CMake package is not used: it wants libraries that nothing here links.
find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config REQUIRED)
foreach(query version includedir libdir bindir)
  string(TOUPPER LLVM_${query} variable)
  execute_process(COMMAND ${LLVM_CONFIG} --${query} OUTPUT_VARIABLE ${variable}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(NOT LLVM_VERSION MATCHES "^22\\.")
  message(FATAL_ERROR "${LLVM_CONFIG} is LLVM ${LLVM_VERSION}; set LLVM_CONFIG to that of LLVM 22")
endif()

find_package(Threads REQUIRED)
add_library(llvm_support INTERFACE)
target_include_directories(llvm_support SYSTEM INTERFACE ${LLVM_INCLUDEDIR})
target_link_libraries(llvm_support INTERFACE ${LLVM_LIBDIR}/libLLVMTargetParser.a ${LLVM_LIBDIR}/libLLVMSupport.a
                                             ${LLVM_LIBDIR}/libLLVMDemangle.a Threads::Threads)
