#pragma once

#include <span>
#include <string_view>

namespace boxilies {

// A file compiled into the program by boxilies_embed() in CMake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

}  // namespace boxilies
