set(backends
  x86
  hexagon
  arm
  mips
  powerpc
  sparc
  alpha
  cellspu
  ia64
)

# A back end is its folder's sources and the tables that are generated from its YAML file. Sources include the
# named constants as "FOLDER/Tables.h".
function(mcr_backend name)
  file(GLOB recipe CONFIGURE_DEPENDS ${name}/*.yaml)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(tables ${folder}/Tables.cpp ${folder}/Tables.h ${folder}/RareOpcodes.h)
  add_custom_command(OUTPUT ${tables} COMMAND mcr-tablegen ${recipe} ${folder} DEPENDS mcr-tablegen ${recipe}
                     COMMENT "Generating the tables of ${name}")
  mcr_layer(mcr_${name} ${name} mcr_analysis)
  target_sources(mcr_${name} PRIVATE ${tables})
  set_source_files_properties(${folder}/Tables.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS "${MCR_COLD_OPTIONS}")
  target_include_directories(mcr_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

mcr_layer(mcr_backends .)
foreach(name IN LISTS backends)
  mcr_backend(${name})
  target_link_libraries(mcr_backends PUBLIC mcr_${name})
  string(APPEND backend_list "MCR_BACKEND(${name})\n")
endforeach()
file(CONFIGURE OUTPUT Backends.def CONTENT "${backend_list}")
add_library(mcr_targets ALIAS mcr_backends)
