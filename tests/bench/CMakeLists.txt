# One program for each folder of C++; `./dev bench` builds them all.
add_custom_target(bench_programs)
file(GLOB mains CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} programs/*/main.cpp)
foreach(main IN LISTS mains)
  cmake_path(GET main PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}_bench EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${name}_bench PRIVATE motord_cli)
  # Some stand in for what a shared library calls.
  set_target_properties(${name}_bench PROPERTIES ENABLE_EXPORTS ON)
  add_dependencies(bench_programs ${name}_bench)
endforeach()
