#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>

#include "cli/web/catalogue.h"

namespace boxilies::web {

using Json = nlohmann::json;

// The Place of an error in a request itself.
inline constexpr const char* kRequestSource = "request";

// What the page may ask, as POST /api/NAME. The server keeps nothing between calls.
struct Call {
  std::string_view name;
  bool is_slow;  // It searches or solves, within the catalogue's limits.
  // Throws InputError.
  Json (*answer)(const Catalogue& catalogue, const std::string& body);
};

std::span<const Call> calls();

}  // namespace boxilies::web
