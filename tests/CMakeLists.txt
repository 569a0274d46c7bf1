find_package(GTest REQUIRED)
find_package(SQLite3 REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

# One test program for each folder; its tests carry the folder's name as their label.
function(motord_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  target_compile_options(${folder}_tests PRIVATE -O1)
  target_link_libraries(${folder}_tests PRIVATE ${ARGN} GTest::gmock_main ${RAPIDCHECK})
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST
    PROPERTIES LABELS ${folder} TIMEOUT 180 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

motord_tests(control motord_control)
motord_tests(hw motord_hw fmt::fmt)
motord_tests(api motord_api)
motord_tests(daemon motord_daemon SQLite::SQLite3)
motord_tests(cli motord_cli)
target_compile_definitions(cli_tests PRIVATE MOTORD_DOCS="${PROJECT_SOURCE_DIR}/docs")

# Debian's own Python is the one that has its pip and pandas.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB_RECURSE python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  e2e/test_*.py dashboard/test_*.py)
foreach(path IN LISTS python_tests)
  get_filename_component(name ${path} NAME_WE)
  get_filename_component(folder ${path} DIRECTORY)
  string(REGEX MATCH "^[^/]+" label ${path})
  add_test(NAME ${label}.${name} COMMAND ${PYTHON} -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${label}.${name} PROPERTIES LABELS ${label} TIMEOUT 300 ENVIRONMENT
    "MOTORD_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/e2e")
  # A browser without a graphics card takes a core and more.
  if(label STREQUAL dashboard)
    set_tests_properties(${label}.${name} PROPERTIES PROCESSORS 2)
  endif()
endforeach()

add_test(NAME docs.reference_is_current
  COMMAND ${PYTHON} ${PROJECT_SOURCE_DIR}/scripts/reference_docs.py $<TARGET_FILE:motord> --check)

add_subdirectory(bench)
add_subdirectory(fuzz)
