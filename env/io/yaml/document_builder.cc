#include "env/io/yaml/document_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "env/base/error.h"
#include "env/io/text.h"
#include "env/io/unicode.h"

namespace boxilies {
namespace {

Node as_key(Node key, const Node& map) {
  if (key.kind != Node::Kind::kText) key.refuse("a key must be a word");
  key.scalar = lower_case(trimmed(key.scalar));
  if (key.scalar == "<<") key.refuse("merge keys (`<<`) are not supported; write the keys out");
  const auto earlier = std::ranges::find(map.items, key.scalar, &Node::key);
  if (earlier != map.items.end()) {
    key.refuse(fmt::format("the key {} is repeated; it is also on line {}", in_quotes(key.scalar),
                           earlier->line));
  }
  return key;
}

// Sets `has_key` once it has read one.
Node parse_json(const Node& origin, bool& has_key) {
  using Event = nlohmann::json::parse_event_t;
  DocumentBuilder builder({.source = origin.source});
  const std::string& text = *origin.source_text;
  std::istringstream stream(text);
  int line = 1;
  std::ptrdiff_t counted = 0;
  const auto on_event = [&](int /*depth*/, Event event, const nlohmann::json& value) {
    // The parser reads one character past a number.
    for (const std::ptrdiff_t last = stream.tellg(); counted + 1 < last; ++counted) {
      if (text[counted] == '\n') ++line;
    }
    has_key = has_key || event == Event::key;
    if (event == Event::object_start || event == Event::array_start) {
      builder.open(builder.node_at(
          line, event == Event::array_start ? Node::Kind::kList : Node::Kind::kMap));
    } else if (event == Event::object_end || event == Event::array_end) {
      builder.close();
    } else {
      Node node = builder.node_at(line, value.is_null() ? Node::Kind::kEmpty : Node::Kind::kText);
      if (!value.is_null()) {
        node.scalar = value.is_string() ? value.get<std::string>() : value.dump();
      }
      builder.add(std::move(node));
    }
    return true;
  };
  std::ignore = nlohmann::json::parse(stream, on_event, true, /*ignore_comments=*/true);
  return builder.take_root();
}

// Comments may be in any encoding, but no key or value.
void refuse_unreadable(const Node& node) {
  for (const std::string& text : {node.key, node.scalar}) {
    if (text.find(kUnreadable) == std::string::npos) continue;
    node.refuse(in_quotes(text) + " is not valid UTF-8; save the file as UTF-8");
  }
  for (const Node& item : node.items) refuse_unreadable(item);
}

InputError json_error(const Node& origin, const nlohmann::json::parse_error& error) {
  const std::string_view text = *origin.source_text;
  const std::size_t line =
      split_lines(text.substr(0, std::min(error.byte, text.find_last_not_of(" \t\n") + 1))).size();
  const std::string_view cause = error.what();
  return InputError(
      fmt::format("{} is not valid JSON: {}", in_quotes(trimmed(split_lines(text)[line - 1])),
                  printable(cause.substr(cause.find(" - ") + 3, 100))),
      {origin.source, static_cast<int>(line)});
}

Node parse_either(const Node& origin) {
  bool has_key = false;
  try {
    return parse_json(origin, has_key);
  } catch (const nlohmann::json::out_of_range&) {
    return parse_yaml(origin);
  } catch (const nlohmann::json::parse_error& error) {
    try {
      return parse_yaml(origin);
    } catch (const InputError&) {
      // If it starts as JSON does, that parser knows the true cause.
      if (has_key) throw json_error(origin, error);
      throw;
    }
  }
}

}  // namespace

Node DocumentBuilder::node_at(int line, Node::Kind kind) const {
  return {.kind = kind, .source = origin_.source, .line = line, .source_text = origin_.source_text};
}

void DocumentBuilder::add(Node node) {
  // Escapes can make any character, so a value gets the same cleaning as the file.
  node.scalar = to_text(node.scalar);
  spend(node, node, open_.size());
  attach(std::move(node));
}

void DocumentBuilder::open(Node list_or_map) {
  spend(list_or_map, list_or_map, open_.size());
  open_.push_back({std::move(list_or_map)});
}

void DocumentBuilder::close() {
  Node closed = std::move(open_.back().node);
  open_.pop_back();
  attach(std::move(closed));
}

void DocumentBuilder::spend(const Node& place, const Node& part, std::size_t depth) {
  bytes_ += part.scalar.size() + part.key.size();
  if (depth > kMaxDocumentDepth) {
    place.refuse(fmt::format("nested deeper than the limit of {} levels", kMaxDocumentDepth));
  }
  if (++values_ > kMaxDocumentValues || bytes_ > kMaxDocumentBytes) {
    place.refuse(fmt::format("past the limit of {} values or {} bytes, with aliases written out",
                             kMaxDocumentValues, kMaxDocumentBytes));
  }
  for (const Node& item : part.items) spend(place, item, depth + 1);
}

void DocumentBuilder::attach(Node node) {
  if (open_.empty()) {
    root_ = std::move(node);
    return;
  }
  auto& [parent, key] = open_.back();
  if (parent.kind == Node::Kind::kMap && !key) {
    key = as_key(std::move(node), parent);
    return;
  }
  if (const std::optional<Node> used = std::exchange(key, std::nullopt)) {
    node.key = used->scalar;
    node.line = used->line;
  }
  parent.items.push_back(std::move(node));
}

Node parse_document(std::string_view bytes, const std::string& source) {
  Node origin{.source = source};
  if (bytes.size() > kMaxDocumentBytes) {
    origin.refuse(fmt::format("larger than the limit of {} bytes", kMaxDocumentBytes));
  }
  origin.source_text = std::make_shared<const std::string>(decode_text(bytes, source));
  Node root = parse_either(origin);
  // A text may also hold that character for itself, or as an escape.
  if (origin.source_text->find(kUnreadable) != std::string::npos &&
      bytes.find(kUnreadable) == std::string_view::npos) {
    refuse_unreadable(root);
  }
  return root;
}

}  // namespace boxilies
