#pragma once

#include <fmt/format.h>

#include <string>
#include <type_traits>

#include "env/base/settings.h"
#include "env/io/document.h"

// A setting's field from a document, and as a document has it. Words stand in the order of an enum.
namespace boxilies {

template <typename Field>
void read_setting(const Node& node, Field& field, const Words& words) {
  field = static_cast<Field>(node.one_of(words));
}

template <typename Field>
void read_setting(const Node& node, Field& field, Range range) {
  if constexpr (std::is_integral_v<Field>) {
    field = static_cast<Field>(node.whole_number(static_cast<std::int64_t>(range.least),
                                                 static_cast<std::int64_t>(range.most)));
  } else {
    field = static_cast<Field>(node.number(range.least, range.most));
  }
}

template <typename Field>
std::string setting_text(Field field, const Words& words) {
  return words[static_cast<int>(field)];
}

// Only `auto` leaves a field below its range: that is how `threads` says "all cores".
template <typename Field>
std::string setting_text(Field field, Range range) {
  return field < static_cast<Field>(range.least) ? "auto" : fmt::format("{}", field);
}

}  // namespace boxilies
