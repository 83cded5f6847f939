#include "train/config/player_names.h"

#include <nlohmann/json.hpp>
#include <ranges>

#include "agents/io/spec.h"
#include "env/io/text.h"

namespace boxilies {
namespace {

constexpr const char* kNoPlayer = "none";

Words names_in(const Node& node) {
  if (node.kind == Node::Kind::kEmpty || node.is(kNoPlayer)) return {};
  Words parts;
  if (node.kind == Node::Kind::kList) {
    for (const Node& item : node.items) parts.push_back(item.text());
  } else if (node.text().starts_with('[')) {
    return names_in(parse_document(node.text(), node.source));
  } else {
    for (const auto part : std::views::split(node.text(), ',')) {
      parts.emplace_back(trimmed(std::string(part.begin(), part.end())));
    }
  }
  Words names;
  for (const std::string& part : parts) {
    if (part.empty()) node.refuse("a player's name is empty");
    if (!names.empty() && is_player_option(part)) {
      names.back() += "," + part;
    } else {
      names.push_back(part);
    }
  }
  return names;
}

std::string as_json(const nlohmann::json& value) try {
  return value.dump();
} catch (const nlohmann::json::type_error&) {
  throw InputError(
      "a run stores the names of its opponents and its teacher, so they must be UTF-8");
}

}  // namespace

void read_setting(const Node& node, Words& names, PlayerNames /*kind*/) { names = names_in(node); }

void read_setting(const Node& node, std::string& name, PlayerNames /*kind*/) {
  name = node.kind == Node::Kind::kEmpty || node.is(kNoPlayer) ? "" : node.text();
}

std::string setting_text(const Words& names, PlayerNames /*kind*/) { return as_json(names); }

std::string setting_text(const std::string& name, PlayerNames /*kind*/) {
  return name.empty() ? kNoPlayer : as_json(name);
}

}  // namespace boxilies
