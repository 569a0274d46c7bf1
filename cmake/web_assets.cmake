# Compiles the dashboard's files and Debian's dygraphs into a target, as web_assets().
function(motord_embed_web_assets target folder)
  find_path(DYGRAPHS_DIR dygraph.min.js PATHS /usr/share/javascript/dygraphs
    NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  if(NOT DYGRAPHS_DIR)
    message(FATAL_ERROR "The dashboard needs dygraphs. Install libjs-dygraphs, or set DYGRAPHS_DIR "
      "to a folder that holds dygraph.min.js and dygraph.min.css.")
  endif()

  file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE ${folder}
    ${folder}/*.html ${folder}/*.css ${folder}/*.js ${folder}/*.svg)
  list(FILTER paths EXCLUDE REGEX "(^|/)node_modules/|\\.config\\.[^/]*$")
  list(TRANSFORM paths PREPEND ${folder}/ OUTPUT_VARIABLE files)
  list(APPEND paths vendor/dygraph.js vendor/dygraph.css)
  list(APPEND files ${DYGRAPHS_DIR}/dygraph.min.js ${DYGRAPHS_DIR}/dygraph.min.css)

  set(output ${CMAKE_CURRENT_BINARY_DIR}/web_assets.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/write_web_assets.cmake)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DPATHS=${paths}" "-DFILES=${files}" -DOUTPUT=${output} -P ${script}
    DEPENDS ${files} ${script}
    COMMENT "Embedding the dashboard"
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
