#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "agents/io/bot_file.h"
#include "env/io/embedded_file.h"
#include "env/io/text.h"
#include "export/export.h"
#include "export/shipped_file.h"

namespace boxilies {

std::span<const EmbeddedFile> js_module_files();

std::string_view js_file(std::string_view name) {
  return std::ranges::find(js_module_files(), name, &EmbeddedFile::name)->content;
}

std::string js_code() {
  const auto text_of = [](std::string_view name) { return std::string(js_file(name)); };
  // FNV-1a, which takes JavaScript one line.
  std::uint32_t hash = 0x811c9dc5;
  for (const unsigned char byte : js_file("boxilies.wasm")) hash = (hash ^ byte) * 0x01000193;
  const std::string instance = replaced(text_of("parts/instance.mjs"), {{"export async", "async"}});
  const nlohmann::json worker = replaced(
      text_of("parts/worker.mjs"), {{"import { instantiate } from \"./instance.mjs\";", instance}});
  std::string code = replaced(text_of("boxilies.mjs"),
                              {{"import { instantiate } from \"./parts/instance.mjs\";", instance},
                               {"WASM_HASH = 0", fmt::format("WASM_HASH = {:#x}", hash)},
                               {"WORKER_SCRIPT = \"\"", "WORKER_SCRIPT = " + worker.dump()}});
  stamp_version(code);
  return code;
}

// The code is the same for every bot, so nothing of the user's goes into it.
Files js_module(const ShippedBot& bot) {
  Files files = {{kBotFileName, serialize_shipped(bot)}};
  for (const auto& [name, content] : js_module_files()) {
    if (!name.starts_with("parts/")) files[std::string(name)] = content;
  }
  files.at("boxilies.mjs") = js_code();
  stamp_version(files.at("package.json"));
  return files;
}

}  // namespace boxilies
