#include "env/io/presets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <map>

#include "env/base/error.h"
#include "env/io/embedded_file.h"
#include "env/io/text.h"
#include "env/system/disk.h"

namespace boxilies {

std::span<const EmbeddedFile> preset_files();

namespace {

constexpr const char* kPresetSource = "preset ";

std::map<std::string, std::string_view> presets_of(PresetKind kind) {
  std::map<std::string, std::string_view> presets;
  for (const EmbeddedFile& file : preset_files()) {
    if (file.name.starts_with(kind == PresetKind::kGame ? "games/" : "train/")) {
      presets[std::filesystem::path(file.name).stem().string()] = file.content;
    }
  }
  return presets;
}

}  // namespace

std::vector<std::string> preset_names(PresetKind kind) {
  std::vector<std::string> names;
  for (const auto& [name, content] : presets_of(kind)) names.push_back(name);
  return names;
}

bool is_preset(const Node& document) { return document.source.starts_with(kPresetSource); }

Node load_document(PresetKind kind, const std::string& name_or_path) {
  const std::map<std::string, std::string_view> presets = presets_of(kind);
  std::error_code error;
  const bool missing = std::filesystem::status(name_or_path, error).type() ==
                           std::filesystem::file_type::not_found ||
                       error == std::errc::filename_too_long;
  const auto preset = presets.find(missing ? lower_case(name_or_path) : name_or_path);
  if (preset != presets.end()) return parse_document(preset->second, kPresetSource + preset->first);
  if (!missing) return parse_document(read_file(name_or_path, kMaxDocumentBytes), name_or_path);
  if (name_or_path.starts_with('{')) return parse_document(name_or_path, in_quotes(name_or_path));

  const std::vector<std::string> names = preset_names(kind);
  const std::optional<std::string> nearest = nearest_word(name_or_path, names);
  throw InputError(fmt::format("'{}': no such file or {} preset; {}the presets are {}",
                               name_or_path, kind == PresetKind::kGame ? "game" : "training",
                               nearest ? "did you mean '" + *nearest + "'? All " : "",
                               fmt::join(names, ", ")));
}

}  // namespace boxilies
