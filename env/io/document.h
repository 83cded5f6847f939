#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace boxilies {

// Far above any real game file or config. What an alias stands for counts each time it is used.
inline constexpr std::size_t kMaxDocumentBytes = std::size_t{256} << 10;
inline constexpr std::size_t kMaxDocumentValues = 10'000;
inline constexpr std::size_t kMaxDocumentDepth = 16;

// A value of a YAML or JSON document, checked and free of its parser. Every accessor throws
// InputError as "source:line: cause" if the value is not what it asks for.
struct Node {
  enum class Kind : std::uint8_t { kEmpty, kText, kList, kMap };

  Kind kind = Kind::kEmpty;
  std::string source;       // The file, or whatever else the text came from.
  int line = 0;             // From 1; 0 if the source has no lines.
  std::string key;          // In lower case, for a map's entry.
  std::string scalar;       // For kText.
  std::vector<Node> items;  // A list's items or a map's entries, in the file's order.
  // The whole source, comments included. May be null.
  std::shared_ptr<const std::string> source_text;

  [[noreturn]] void refuse(const std::string& cause) const;

  // A map's entries. An unknown key is refused, with the nearest known one. An empty value has
  // none.
  const std::vector<Node>& entries(std::span<const std::string> known_keys) const;
  const std::vector<Node>& list() const;
  const std::string& text() const;
  // Whether this is the text `word`, in any letter case.
  bool is(std::string_view word) const;
  // The index of the word that this is.
  int one_of(std::span<const std::string> words) const;

  std::int64_t whole_number(std::int64_t least, std::int64_t most) const;
  double number(double least, double most) const;
};

// `bytes` is a whole file in any encoding that decode_text() reads.
Node parse_document(std::string_view bytes, const std::string& source);

}  // namespace boxilies
