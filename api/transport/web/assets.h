#pragma once

#include <span>
#include <string_view>

namespace motord::api {

// A file of the dashboard, compiled in by cmake/web_assets.cmake.
struct WebAsset {
  std::string_view path;  // Below api/web, as "plot/scope.js"; or "vendor/dygraph.js" or ".css".
  std::string_view media_type;
  std::string_view bytes;
  std::string_view digest;  // In hex; it changes with the bytes.
};

std::span<const WebAsset> web_assets();

// Null if there is none.
inline const WebAsset* find_web_asset(std::string_view path) {
  for (const WebAsset& asset : web_assets()) {
    if (asset.path == path) return &asset;
  }
  return nullptr;
}

}  // namespace motord::api
