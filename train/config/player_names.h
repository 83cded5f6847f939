#pragma once

#include <string>

#include "env/base/settings.h"
#include "env/io/document.h"

// Players as the values of settings, for for_each_setting().
namespace boxilies {

struct PlayerNames {};

// A list, or names between commas. An option belongs to the name before it.
void read_setting(const Node& node, Words& names, PlayerNames /*kind*/);
// One or none.
void read_setting(const Node& node, std::string& name, PlayerNames /*kind*/);
std::string setting_text(const Words& names, PlayerNames /*kind*/ = {});
std::string setting_text(const std::string& name, PlayerNames /*kind*/);

}  // namespace boxilies
