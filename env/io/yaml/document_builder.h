#pragma once

#include <optional>
#include <vector>

#include "env/io/document.h"

namespace boxilies {

// Makes a Node from a parser's events, within the limits. Everything throws InputError.
class DocumentBuilder {
 public:
  // `origin` gives every node its source.
  explicit DocumentBuilder(const Node& origin) : origin_(origin), root_(origin) {}

  Node node_at(int line, Node::Kind kind = Node::Kind::kEmpty) const;
  // Within a map, keys and values come by turns.
  void add(Node node);
  void open(Node list_or_map);
  void close();
  // The list or the map that is being filled, if any.
  const Node* innermost() const { return open_.empty() ? nullptr : &open_.back().node; }
  Node take_root() { return std::move(root_); }

 private:
  struct Open {
    Node node;
    std::optional<Node> key;  // Of a map's entry whose value is still to come.
  };

  void spend(const Node& place, const Node& part, std::size_t depth);
  void attach(Node node);

  Node origin_;
  Node root_;
  std::vector<Open> open_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

// `decoded` holds the text and its source.
Node parse_yaml(const Node& decoded);

}  // namespace boxilies
