#include <algorithm>

#include "agents/io/bot_file.h"
#include "env/io/embedded_file.h"
#include "export/export.h"
#include "export/shipped_file.h"

namespace boxilies {

std::span<const EmbeddedFile> js_module_files();

std::string_view js_file(std::string_view name) {
  return std::ranges::find(js_module_files(), name, &EmbeddedFile::name)->content;
}

// The code is the same for every bot, so nothing of the user's goes into it.
Files js_module(const ShippedBot& bot) {
  Files files = {{kBotFileName, serialize_shipped(bot)}};
  for (const EmbeddedFile& file : js_module_files()) files[std::string(file.name)] = file.content;
  for (const char* const name : {"boxilies.mjs", "package.json"}) stamp_version(files.at(name));
  return files;
}

}  // namespace boxilies
