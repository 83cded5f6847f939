#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>

#include "export/web/catalogue.h"

namespace boxilies::web {

using Json = nlohmann::json;

// What the page may ask, of the server as POST /api/NAME or of its own Workers. Neither keeps
// anything between calls.
struct Call {
  std::string_view name;
  bool is_slow;  // It searches or solves, within the catalogue's limits.
  // Throws InputError.
  Json (*answer)(const Catalogue& catalogue, const std::string& body);
};

std::span<const Call> calls();
// Null if there is none.
const Call* call_named(std::string_view name);

}  // namespace boxilies::web
