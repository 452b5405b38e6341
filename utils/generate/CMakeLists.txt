# Writes random functions for the tests. It is not installed.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mcr-generate ${sources})
target_link_libraries(mcr-generate PRIVATE mcr_targets)
mcr_cold_program(mcr-generate)
