#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "env/io/document.h"

namespace boxilies {

// configs/games/ and configs/train/, which are compiled into the program.
enum class PresetKind : std::uint8_t { kGame, kTraining };

std::vector<std::string> preset_names(PresetKind kind);

// The preset of that name, else the file at that path, else the document itself in braces. Throws
// InputError.
Node load_document(PresetKind kind, const std::string& name_or_path);

bool is_preset(const Node& document);

}  // namespace boxilies
