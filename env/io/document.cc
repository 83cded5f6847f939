#include "env/io/document.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "env/base/error.h"
#include "env/io/text.h"

namespace boxilies {
namespace {

[[noreturn]] void refuse_as_not(const Node& node, const std::string& wanted,
                                const std::string& advice = "") {
  std::string found = "but it is empty";
  if (node.kind == Node::Kind::kText) found = "not " + in_quotes(trimmed(node.scalar));
  if (node.kind == Node::Kind::kList) found = "not a list";
  if (node.kind == Node::Kind::kMap) found = "not keys with values";
  node.refuse(fmt::format("{} must be {}, {}{}", node.key.empty() ? "this" : in_quotes(node.key),
                          wanted, found, advice));
}

std::string did_you_mean(std::string_view word, std::span<const std::string> candidates) {
  const std::optional<std::string> nearest = nearest_word(word, candidates);
  return nearest ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

std::string advice_on_separators(const Node& node) {
  const bool ambiguous =
      node.scalar.find(',') != std::string::npos || node.scalar.ends_with(".000");
  return ambiguous ? "; write a thousand as 1000 or 1_000, and a half as 0.5" : "";
}

}  // namespace

void Node::refuse(const std::string& cause) const { throw InputError(cause, {source, line}); }

const std::vector<Node>& Node::entries(std::span<const std::string> known_keys) const {
  if (kind != Kind::kMap && kind != Kind::kEmpty) {
    refuse_as_not(*this, "keys with values, each written `key: value`",
                  fmt::format("; the keys are {}", fmt::join(known_keys, ", ")));
  }
  for (const Node& entry : items) {
    if (std::ranges::find(known_keys, entry.key) != known_keys.end()) continue;
    std::string advice = did_you_mean(entry.key, known_keys);
    if (advice.empty()) advice = fmt::format("; the keys are {}", fmt::join(known_keys, ", "));
    entry.refuse("unknown key " + in_quotes(entry.key) + advice);
  }
  return items;
}

const std::vector<Node>& Node::list() const {
  if (kind != Kind::kList) refuse_as_not(*this, "a list");
  return items;
}

const std::string& Node::text() const {
  if (kind != Kind::kText) refuse_as_not(*this, "text");
  return scalar;
}

bool Node::is(std::string_view word) const {
  return kind == Kind::kText && lower_case(trimmed(scalar)) == lower_case(word);
}

int Node::one_of(std::span<const std::string> words) const {
  const auto found = std::ranges::find_if(words, [&](const std::string& word) { return is(word); });
  if (found == words.end()) {
    refuse_as_not(*this, fmt::format("one of {}", fmt::join(words, ", ")),
                  did_you_mean(scalar, words));
  }
  return static_cast<int>(found - words.begin());
}

std::int64_t Node::whole_number(std::int64_t least, std::int64_t most) const {
  const std::optional<std::int64_t> value = parse_whole_number(scalar);
  if (value && *value >= least && *value <= most) return *value;
  refuse_as_not(*this, fmt::format("a whole number from {} to {}", least, most),
                advice_on_separators(*this));
}

double Node::number(double least, double most) const {
  const std::optional<double> value = parse_number(scalar);
  if (value && *value >= least && *value <= most) return *value;
  refuse_as_not(*this, fmt::format("a number from {} to {}", least, most),
                advice_on_separators(*this));
}

}  // namespace boxilies
