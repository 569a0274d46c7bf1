# One program holds every target. Only `./dev fuzz` builds it, since it needs clang.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzzer EXCLUDE_FROM_ALL ${sources})
target_compile_definitions(fuzzer PRIVATE MOTORD_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzzer PRIVATE motord_cli zstd)
