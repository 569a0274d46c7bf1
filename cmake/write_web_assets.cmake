# A script that writes OUTPUT, the source of web_assets(): each of FILES under its name in PATHS.
cmake_minimum_required(VERSION 3.25)

set(type.html "text/html; charset=utf-8")
set(type.css "text/css; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")

set(rows "")
foreach(path file IN ZIP_LISTS PATHS FILES)
  cmake_path(GET path EXTENSION LAST_ONLY extension)
  file(SHA1 ${file} digest)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND rows "    {\"${path}\", \"${type${extension}}\", \"${bytes}\"sv, \"${digest}\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"api/transport/web/assets.h\"

std::span<const motord::api::WebAsset> motord::api::web_assets() {
  using namespace std::string_view_literals;
  static constexpr WebAsset kAssets[] = {
${rows}  };
  return kAssets;
}
")
