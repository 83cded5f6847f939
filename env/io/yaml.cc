// parse_document(): the only code that sees yaml-cpp. It takes the parser's events, because the
// library's own tree keeps repeated keys, follows alias loops and loses the lines of empty values.
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <sstream>

#include "env/base/decoder.h"
#include "env/base/quote.h"
#include "env/base/text.h"
#include "env/io/document.h"

namespace boxilies {
namespace {

// JSON writes an emoji as two escapes, \ud83d\ude00, where yaml-cpp reads only \U0001f600.
std::string join_surrogate_escapes(std::string_view text) {
  const auto unit_at = [&](std::size_t at) {
    unsigned unit = 0;
    if (at + 6 <= text.size() && text.substr(at, 2) == "\\u") {
      std::from_chars(text.data() + at + 2, text.data() + at + 6, unit, 16);
    }
    return unit;
  };
  std::string joined;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((unit_at(at) & 0xfc00) == 0xd800 && (unit_at(at + 6) & 0xfc00) == 0xdc00) {
      const unsigned code = 0x10000 + ((unit_at(at) & 0x3ff) << 10 | (unit_at(at + 6) & 0x3ff));
      joined += fmt::format("\\U{:08x}", code);
      at += 11;
    } else {
      joined += text[at];
    }
  }
  return joined;
}

// Whether the quote that opens `typed` is closed before YAML would fold two lines into one.
// Programs write a text of several lines with blank lines or backslashes, and that stays allowed.
bool quote_is_closed(std::string_view typed) {
  const char quote = typed.front();
  for (std::size_t at = 1; at < typed.size(); ++at) {
    if (quote == '"' ? typed[at] == '\\' : typed.substr(at, 2) == "''") {
      ++at;
    } else if (typed[at] == quote) {
      return true;
    } else if (typed[at] == '\n') {
      const std::string_view gap = typed.substr(at, typed.find_first_not_of(" \t\n", at) - at);
      if (std::ranges::count(gap, '\n') < 2) return false;
      at += gap.size() - 1;
    }
  }
  return false;
}

class TreeBuilder : public YAML::EventHandler {
 public:
  // `origin` gives every node its source.
  explicit TreeBuilder(const Node& origin) : origin_(origin), root_(origin) {}

  Node take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    ++documents_;
    if (documents_ == 1 || (documents_ == 2 && trimmed(text_from(mark)) == "---")) return;
    const std::string_view text = *origin_.source_text;
    if (text_from(mark).starts_with("---")) {
      node_at(mark).refuse("a second document starts here; a file holds one");
    }
    if (text.substr(0, mark.pos).find("\n...") != std::string_view::npos) {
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
    const std::string_view before = std::string_view(*origin_.source_text).substr(0, mark.pos);
    if (!open_.empty() && open_.back().node.kind == Node::Kind::kList) {
      const std::vector<std::string_view> lines = split_lines(before);
      const auto typed = std::find_if(lines.rbegin(), lines.rend(), [](std::string_view line) {
        return !trimmed(line).empty() && !trimmed(line).starts_with('#');
      });
      node.line = std::max(1, static_cast<int>(lines.rend() - typed));
      node.refuse(
          "an item of this list is empty or null; `#` starts a comment, and a board's hole is `x`");
    }
    spend(node, open_.size());
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) node_at(mark).refuse("this alias is inside its own anchor");
    Node copy = found->second;
    copy.line = mark.line + 1;
    spend_on_all(copy, copy, open_.size());
    add(std::move(copy), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = begin_node(mark, tag, Node::Kind::kText);
    std::string_view typed = text_from(mark);
    if (anchor != YAML::NullAnchor) typed = skip_anchor(typed);
    check_typing(node, typed, value);
    // Escapes can make any character, so the value gets the same cleaning as the file.
    Decoder decoder(Decoder::Encoding::kUtf8);
    for (const char byte : value) decoder.add(byte, node.scalar);
    decoder.finish(node.scalar);
    if (node.scalar.find(kUnreadable) != std::string::npos) {
      node.refuse(in_quotes(node.scalar) + " is not valid UTF-8; save the file as UTF-8");
    }
    spend(node, open_.size());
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
    const std::vector<std::string_view> lines = split_lines(*origin_.source_text);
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
    Node node;
    YAML::anchor_t anchor;
    bool bracketed;
    std::optional<Node> key;  // Of a map's entry whose value is still to come.
  };

  static std::string_view skip_anchor(std::string_view typed) {
    typed.remove_prefix(std::min(typed.find_first_of(" \t\n"), typed.size()));
    for (typed = trimmed(typed); typed.starts_with('#'); typed = trimmed(typed)) {
      typed.remove_prefix(std::min(typed.find('\n'), typed.size()));
    }
    return typed;
  }

  void blame_open_bracket() const {
    if (open_.empty() || !open_.back().bracketed) return;
    open_.back().node.refuse("a bracket on this line is not closed, or a comma is missing");
  }

  // YAML joins lines without a word, which swallows keys and turns a board into one row.
  void check_typing(const Node& node, std::string_view typed, const std::string& value) const {
    if (typed.starts_with('"') || typed.starts_with('\'')) {
      if (!quote_is_closed(typed)) node.refuse("a quote on this line is not closed");
    } else if (typed.starts_with('>')) {
      node.refuse("`>` joins the lines that follow into one; write `|` to keep them apart");
    } else if (!typed.starts_with('|') && !typed.starts_with(value)) {
      blame_open_bracket();
      node.refuse(in_quotes(value) +
                  " runs over several lines; a key needs a colon and a space, and a board's rows "
                  "need `board: |` above them");
    }
  }

  std::string_view text_from(const YAML::Mark& mark) const {
    const std::string_view text = *origin_.source_text;
    return text.substr(std::min<std::size_t>(mark.pos, text.size()));
  }

  Node node_at(const YAML::Mark& mark) const {
    Node node = origin_;
    node.line = mark.line + 1;
    return node;
  }

  Node begin_node(const YAML::Mark& mark, const std::string& tag, Node::Kind kind) const {
    Node node = node_at(mark);
    node.kind = kind;
    if (tag != "?" && (tag != "!" || text_from(mark).starts_with('!'))) {
      node.refuse("tags are not supported; put text that starts with `!` in quotes");
    }
    return node;
  }

  void spend(const Node& place, std::size_t depth, const Node* part = nullptr) {
    const Node& node = part != nullptr ? *part : place;
    bytes_ += node.scalar.size() + node.key.size();
    if (depth > kMaxDocumentDepth) {
      place.refuse(fmt::format("nested deeper than the limit of {} levels", kMaxDocumentDepth));
    }
    if (++values_ > kMaxDocumentValues || bytes_ > kMaxDocumentBytes) {
      place.refuse(fmt::format("past the limit of {} values or {} bytes, with aliases written out",
                               kMaxDocumentValues, kMaxDocumentBytes));
    }
  }

  void spend_on_all(const Node& place, const Node& part, std::size_t depth) {
    spend(place, depth, &part);
    for (const Node& item : part.items) spend_on_all(place, item, depth + 1);
  }

  void open(Node node, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    spend(node, open_.size());
    open_.push_back({std::move(node), anchor, style == YAML::EmitterStyle::Flow, std::nullopt});
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.node), closed.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = node;
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.kind == Node::Kind::kMap) {
      if (!parent.key) {
        parent.key = as_key(std::move(node), parent.node);
        return;
      }
      node.key = parent.key->scalar;
      node.line = parent.key->line;
      parent.key.reset();
    }
    parent.node.items.push_back(std::move(node));
  }

  static Node as_key(Node key, const Node& map) {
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

  Node origin_;
  Node root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchored_;
  int documents_ = 0;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

Node parse_document(std::string_view bytes, const std::string& source) {
  Node origin{.source = source};
  if (bytes.size() > kMaxDocumentBytes) {
    origin.refuse(fmt::format("larger than the limit of {} bytes", kMaxDocumentBytes));
  }
  // With a last line end, yaml-cpp treats an unclosed quote the same way in every file.
  origin.source_text = std::make_shared<const std::string>(
      join_surrogate_escapes(decode_text(bytes, source)) + "\n");
  std::istringstream stream(*origin.source_text);
  TreeBuilder builder(origin);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    builder.explain(error);
  }
  return builder.take_root();
}

}  // namespace boxilies
