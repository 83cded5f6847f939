// The only code that sees yaml-cpp. It takes the parser's events, because the
// library's own tree keeps repeated keys, follows alias loops and loses the lines of empty values.
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "env/base/error.h"
#include "env/io/document_builder.h"
#include "env/io/text.h"

namespace boxilies {
namespace {

// Text pasted from JSON may have an emoji as two escapes, \ud83d\ude00, which yaml-cpp can't read.
std::string join_surrogate_escapes(std::string text) {
  constexpr std::size_t kLength = 12;
  for (std::size_t at = 0; (at = text.find("\\u", at)) != std::string::npos; ++at) {
    if (at > 0 && text[at - 1] == '\\') continue;
    const auto pair = nlohmann::json::parse('"' + text.substr(at, kLength) + '"', nullptr, false);
    if (pair.is_string() && (pair.get<std::string>()[0] & 0xf8) == 0xf0) {
      text.replace(at, kLength, pair.get<std::string>());
    }
  }
  return text;
}

// yaml-cpp reads the escapes \_ and \N as the second byte of their UTF-8 alone.
std::string with_whole_escapes(std::string_view value) {
  std::string whole;
  for (int to_come = 0; const char byte : value) {
    if (continues_character(byte) && to_come == 0) whole += '\xc2';
    to_come = std::max(0, continues_character(byte)
                              ? to_come - 1
                              : std::countl_one(static_cast<unsigned char>(byte)) - 1);
    whole += byte;
  }
  return whole;
}

// Whether the quote that opens `typed` is closed before YAML would fold two lines into one.
// Programs write a text of several lines with blank lines or backslashes, and that stays allowed.
bool quote_is_closed(std::string_view typed, bool may_fold) {
  const char quote = typed.front();
  for (std::size_t at = 1; at < typed.size(); ++at) {
    if (quote == '"' ? typed[at] == '\\' : typed.substr(at, 2) == "''") {
      ++at;
    } else if (typed[at] == quote) {
      return true;
    } else if (typed[at] == '\n' && !may_fold) {
      const std::string_view gap = typed.substr(at, typed.find_first_not_of(" \t\n", at) - at);
      if (std::ranges::count(gap, '\n') < 2) return false;
      at += gap.size() - 1;
    }
  }
  return false;
}

class YamlReader : public YAML::EventHandler {
 public:
  explicit YamlReader(const Node& origin) : text_(*origin.source_text), builder_(origin) {}

  Node take_root() { return builder_.take_root(); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    ++documents_;
    if (documents_ == 1 || (documents_ == 2 && trimmed(text_from(mark)) == "---")) return;
    if (text_from(mark).starts_with("---")) {
      node_at(mark).refuse("a second document starts here; a file holds one");
    }
    if (text_.substr(0, mark.pos).find("\n...") != std::string_view::npos) {
      node_at(mark).refuse(
          "a second document starts here, since `...` at the start of a line ends the first; "
          "indent a board's rows");
    }
    node_at(mark).refuse("this doesn't fit what comes before; check its indentation");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (documents_ > 1) return;
    Node node = node_at(mark);
    // The mark is that of whatever comes next, so go back to the dash of an empty item.
    const std::string_view before = text_.substr(0, mark.pos);
    if (builder_.innermost() != nullptr && builder_.innermost()->kind == Node::Kind::kList) {
      const std::vector<std::string_view> lines = split_lines(before);
      const auto typed = std::find_if(lines.rbegin(), lines.rend(), [](std::string_view line) {
        return !trimmed(line).empty() && !trimmed(line).starts_with('#');
      });
      node.line = std::max(1, static_cast<int>(lines.rend() - typed));
      node.refuse(
          "an item of this list is empty or null; `#` starts a comment, and a board's hole is `x`");
    }
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) node_at(mark).refuse("this alias is inside its own anchor");
    Node copy = found->second;
    copy.line = mark.line + 1;

    add(std::move(copy), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = begin_node(mark, tag, Node::Kind::kText);
    check_typing(node, skip_properties(text_from(mark)), value);
    node.scalar = with_whole_escapes(value);
    add(std::move(node), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(begin_node(mark, tag, Node::Kind::kList), anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(begin_node(mark, tag, Node::Kind::kMap), anchor, style);
  }
  void OnMapEnd() override { close(); }

  // Says in the user's terms what yaml-cpp objects to.
  [[noreturn]] void explain(const YAML::Exception& error) const {
    Node place = node_at(error.mark);
    const bool in_brackets = error.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW ||
                             error.msg == YAML::ErrorMsg::END_OF_MAP_FLOW;
    if (in_brackets) blame_open_bracket();
    const std::vector<std::string_view> lines = split_lines(text_);
    place.line = std::max(1, std::min(place.line, static_cast<int>(lines.size())));
    const std::string_view line = lines.empty() ? "" : lines[place.line - 1];
    if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
      place.refuse("indent with spaces, not with tabs");
    }
    place.refuse(fmt::format(
        "{} is not valid YAML here ({}); check the indentation, the quotes and the space after "
        "each colon, on this line and the one before",
        in_quotes(trimmed(line)), error.msg.substr(0, error.msg.find(':'))));
  }

 private:
  struct Open {
    YAML::anchor_t anchor;
    bool bracketed;
  };

  // An anchor and a tag.
  static std::string_view skip_properties(std::string_view typed) {
    while (typed.starts_with('&') || typed.starts_with('!')) {
      typed.remove_prefix(std::min(typed.find_first_of(" \t\n"), typed.size()));
      for (typed = trimmed(typed); typed.starts_with('#'); typed = trimmed(typed)) {
        typed.remove_prefix(std::min(typed.find('\n'), typed.size()));
      }
    }
    return typed;
  }

  void blame_open_bracket() const {
    if (open_.empty() || !open_.back().bracketed) return;
    builder_.innermost()->refuse("a bracket on this line is not closed, or a comma is missing");
  }

  // YAML joins lines without a word, which swallows keys and turns a board into one row.
  void check_typing(const Node& node, std::string_view typed, const std::string& value) const {
    // Programs fold a long name, which does no harm unless it has swallowed its stone's arrows.
    const bool may_fold = builder_.awaits("name") && value.find("arrows:") == std::string::npos;
    if (typed.starts_with('"') || typed.starts_with('\'')) {
      if (!quote_is_closed(typed, may_fold)) node.refuse("a quote on this line is not closed");
    } else if (typed.starts_with('>')) {
      if (may_fold || value.find(' ') == std::string::npos) return;
      node.refuse("`>` joins the lines that follow into one; write `|` to keep them apart");
    } else if (!may_fold && !typed.starts_with('|') && !typed.starts_with(value)) {
      blame_open_bracket();
      node.refuse(in_quotes(value) +
                  " runs over several lines; a key needs a colon and a space, and a board's rows "
                  "need `board: |` above them");
    }
  }

  std::string_view text_from(const YAML::Mark& mark) const {
    return text_.substr(std::min<std::size_t>(mark.pos, text_.size()));
  }

  Node node_at(const YAML::Mark& mark) const { return builder_.node_at(mark.line + 1); }

  Node begin_node(const YAML::Mark& mark, const std::string& tag, Node::Kind kind) const {
    Node node = builder_.node_at(mark.line + 1, kind);
    // Those that PyYAML may write say nothing that matters here.
    const bool is_plain = std::ranges::any_of(
        std::array{"str", "int", "float", "seq", "map", "python/tuple"},
        [&](const char* name) { return tag == std::string("tag:yaml.org,2002:") + name; });
    if (!is_plain && tag != "?" && (tag != "!" || text_from(mark).starts_with('!'))) {
      node.refuse("tags are not supported; put text that starts with `!` in quotes");
    }
    return node;
  }

  void open(Node node, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    builder_.open(std::move(node));
    open_.push_back({anchor, style == YAML::EmitterStyle::Flow});
  }

  void close() {
    if (open_.back().anchor != YAML::NullAnchor) {
      anchored_[open_.back().anchor] = *builder_.innermost();
    }
    open_.pop_back();
    builder_.close();
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = node;
    builder_.add(std::move(node));
  }

  std::string_view text_;
  DocumentBuilder builder_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchored_;
  int documents_ = 0;
};

}  // namespace

Node parse_yaml(const Node& decoded) {
  Node origin = decoded;
  origin.source_text =
      std::make_shared<const std::string>(join_surrogate_escapes(*origin.source_text));
  std::istringstream stream(*origin.source_text);
  YamlReader reader(origin);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(reader)) {
    }
  } catch (const YAML::Exception& error) {
    reader.explain(error);
  }
  return reader.take_root();
}

}  // namespace boxilies
