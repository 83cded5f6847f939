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
#include <sstream>

#include "env/base/error.h"
#include "env/io/text.h"
#include "env/io/yaml/document_builder.h"

namespace boxilies {
namespace {

// PyYAML writes the escapes \_ and \N, and yaml-cpp reads only the second byte of their UTF-8.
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

class YamlReader : public YAML::EventHandler {
 public:
  explicit YamlReader(const Node& origin) : text_(*origin.source_text), builder_(origin) {}

  Node take_root() { return builder_.take_root(); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    ++documents_;
    if (documents_ == 1 || (documents_ == 2 && trimmed(text_from(mark)) == "---")) return;
    node_at(mark).refuse(
        "a second document starts here, and a file holds one; check the indentation, since `---` "
        "or `...` at the start of a line ends a document");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (documents_ > 1) return;
    // The mark is that of whatever comes next, so the list's own line says more.
    if (const Node* list = builder_.innermost();
        list != nullptr && list->kind == Node::Kind::kList) {
      list->refuse(
          "an item of this list is empty or null; `#` starts a comment, and a board's hole is `x`");
    }
    add(node_at(mark), anchor);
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
    node.scalar = with_whole_escapes(value);
    add(std::move(node), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(begin_node(mark, tag, Node::Kind::kList), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(begin_node(mark, tag, Node::Kind::kMap), anchor);
  }
  void OnMapEnd() override { close(); }

  // Gives yaml-cpp's error with its place.
  [[noreturn]] void refuse(const YAML::Exception& error) const {
    if (error.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW ||
        error.msg == YAML::ErrorMsg::END_OF_MAP_FLOW) {
      builder_.innermost()->refuse("a bracket on this line is not closed, or a comma is missing");
    }
    const std::vector<std::string_view> lines = split_lines(text_);
    const Node place = builder_.node_at(
        std::max(1, std::min(error.mark.line + 1, static_cast<int>(lines.size()))));
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      place.refuse("a quote on this line or above is not closed");
    }
    place.refuse(fmt::format(
        "{} is not valid YAML here ({}); on this line and those before, check the indentation "
        "(spaces, not tabs), the quotes and the space after each colon",
        in_quotes(lines.empty() ? "" : trimmed(lines[place.line - 1])),
        error.msg.substr(0, error.msg.find(':'))));
  }

 private:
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

  void open(Node node, YAML::anchor_t anchor) {
    builder_.open(std::move(node));
    open_anchors_.push_back(anchor);
  }

  void close() {
    const YAML::anchor_t anchor = open_anchors_.back();
    if (anchor != YAML::NullAnchor) anchored_[anchor] = *builder_.innermost();
    open_anchors_.pop_back();
    builder_.close();
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = node;
    builder_.add(std::move(node));
  }

  std::string_view text_;
  DocumentBuilder builder_;
  std::vector<YAML::anchor_t> open_anchors_;
  std::map<YAML::anchor_t, Node> anchored_;
  int documents_ = 0;
};

}  // namespace

Node parse_yaml(const Node& decoded) {
  // yaml-cpp takes an unclosed quote for closed if the text ends in a line end.
  std::istringstream stream(*decoded.source_text + "\n#");
  YamlReader reader(decoded);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(reader)) {
    }
  } catch (const YAML::Exception& error) {
    reader.refuse(error);
  }
  return reader.take_root();
}

}  // namespace boxilies
