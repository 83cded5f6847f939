#pragma once

#include <span>
#include <string>
#include <string_view>

#include "env/io/embedded_file.h"

namespace boxilies {

// CMakeLists.txt makes these from page/, offline/ and boxilies.wasm.
std::span<const EmbeddedFile> page_files();
std::span<const EmbeddedFile> offline_files();
std::span<const EmbeddedFile> zipped_files();

inline std::string media_type(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with("js") ? "text/javascript; charset=utf-8" : "image/svg+xml";
}

}  // namespace boxilies
