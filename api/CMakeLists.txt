find_package(OpenSSL 3 REQUIRED)

motord_library(motord_api)
target_link_libraries(motord_api
  PUBLIC nlohmann_json::nlohmann_json fmt::fmt
  PRIVATE Boost::headers OpenSSL::SSL Threads::Threads)
motord_embed_web_assets(motord_api ${CMAKE_CURRENT_SOURCE_DIR}/web)
