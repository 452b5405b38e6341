# LLVM IR has a few types that are named after an architecture. A back end lists its own in IrTypes.def.
file(GLOB lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/targets/*/IrTypes.def)
list(TRANSFORM lists REPLACE ".+" "#include \"\\0\"\n")
list(JOIN lists "" includes)
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/IrTypes.def CONTENT "${includes}")
target_include_directories(mcr_text PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
