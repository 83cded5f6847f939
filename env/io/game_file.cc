#include "env/io/game_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "env/base/error.h"
#include "env/base/settings.h"
#include "env/io/presets.h"
#include "env/io/text.h"

namespace boxilies {
namespace {

// In the order of their enums.
Words rotation_words() { return {"any", "half", "none"}; }
Words scoring_words() { return {"board", "board_and_hand"}; }
Words stone_rule_words() { return {"official", "free"}; }

// Two names for each side, from the north on.
Words side_words() { return {"north", "east", "south", "west", "top", "right", "bottom", "left"}; }

int read_side(Node number) {
  if (number.key.empty()) number.key = "arrows";
  // As Triple Triad's cards show ten.
  return number.is("A") ? 10 : static_cast<int>(number.whole_number(0, kMaxArrows));
}

Stone read_named_sides(const Node& node) {
  const Words words = side_words();
  std::array<const Node*, kSides> sides{};
  for (const Node& entry : node.entries(words)) {
    const Node*& side = sides[(std::ranges::find(words, entry.key) - words.begin()) % kSides];
    if (side != nullptr) {
      entry.refuse(fmt::format("'{}' and '{}' are one side", side->key, entry.key));
    }
    side = &entry;
  }
  std::array<int, kSides> arrows{};
  for (int side = 0; side < kSides; ++side) {
    if (sides[side] == nullptr) {
      node.refuse(fmt::format("this stone has no `{}` or `{}`", words[side], words[side + kSides]));
    }
    arrows[side] = read_side(*sides[side]);
  }
  return Stone(arrows);
}

Stone read_arrows(const Node& node) {
  if (node.kind == Node::Kind::kMap) return read_named_sides(node);
  if (node.kind != Node::Kind::kList || node.items.size() != kSides) {
    node.refuse("a stone needs four numbers, its arrows north, east, south and west: [2, 1, 0, 0]");
  }
  std::array<int, kSides> arrows{};
  std::ranges::transform(node.items, arrows.begin(), read_side);
  return Stone(arrows);
}

// On one line, so that it can be shown anywhere.
std::string read_name(const Node& node) {
  const std::string name = node.kind == Node::Kind::kEmpty ? "" : printable(node.text());
  if (name.size() > kMaxNameBytes) {
    node.refuse(fmt::format("this name is longer than the limit of {} bytes", kMaxNameBytes));
  }
  return std::string(trimmed(name));
}

NamedStone read_stone(const Node& node) {
  if (node.kind != Node::Kind::kMap) return {read_arrows(node), ""};
  Words keys = side_words();
  keys.insert(keys.begin(), {"name", "arrows"});
  std::optional<Stone> stone;
  std::string name;
  Node sides = node;
  sides.items.clear();
  for (const Node& entry : node.entries(keys)) {
    if (entry.key == "name") {
      name = read_name(entry);
    } else if (entry.key == "arrows") {
      stone = read_arrows(entry);
    } else {
      sides.items.push_back(entry);
    }
  }
  if (stone.has_value() != sides.items.empty()) {
    node.refuse(stone ? "this stone has both `arrows` and sides by name; give one of them"
                      : "this stone has no `arrows`");
  }
  return {stone ? *stone : read_named_sides(sides), name};
}

// Returns the list that each hand comes from, or null where there is none.
std::array<const Node*, 2> read_stones(const Node& node, GameSpec& spec) {
  std::array<const Node*, 2> lists{};
  if (std::exchange(spec.random_stones, false)) spec.hands = GameSpec().hands;
  if (node.kind == Node::Kind::kList) {
    lists.fill(&node);
  } else if (node.kind == Node::Kind::kMap) {
    for (const Node& entry : node.entries(Words{"first", "second"})) {
      lists[entry.key == "first" ? 0 : 1] = &entry;
    }
  } else if (node.is("random")) {
    spec.random_stones = true;
  } else {
    node.refuse("'stones' must be a list of stones, `first` and `second` lists, or `random`" +
                (node.scalar.empty() ? "" : ", not " + in_quotes(node.scalar)));
  }
  for (int seat = 0; seat < 2; ++seat) {
    if (lists[seat] == nullptr) continue;
    spec.hands[seat].clear();
    for (const Node& stone : lists[seat]->list()) spec.hands[seat].push_back(read_stone(stone));
  }
  return lists;
}

// `quote` goes around keys.
Words stone_texts(const Hand& hand, std::string_view quote) {
  Words texts;
  for (const auto& [stone, name] : hand) {
    const std::string arrows = fmt::format("{}", stone.sides());
    texts.push_back(name.empty()
                        ? arrows
                        : fmt::format("{{{0}name{0}: {1}, {0}arrows{0}: {2}}}", quote,
                                      nlohmann::json(name).dump(
                                          -1, ' ', false, nlohmann::json::error_handler_t::replace),
                                      arrows));
  }
  return texts;
}

std::string hand_to_yaml(const Hand& hand, std::string_view indent) {
  std::string yaml = hand.empty() ? " []" : "";
  for (const std::string& stone : stone_texts(hand, "")) {
    yaml += fmt::format("\n{}- {}", indent, stone);
  }
  return yaml;
}

std::string hand_to_json(const Hand& hand) {
  return fmt::format("[{}]", fmt::join(stone_texts(hand, "\""), ", "));
}

}  // namespace

std::string word_of(Rotation rotation) { return rotation_words()[static_cast<int>(rotation)]; }
std::string word_of(Scoring scoring) { return scoring_words()[static_cast<int>(scoring)]; }
std::string word_of(StoneRule rule) { return stone_rule_words()[static_cast<int>(rule)]; }

bool is_set_of_games(const Node& node) {
  const auto is_of_set = [](const Node& entry) {
    return entry.key == kGamesKey || entry.key == "count" || entry.key == "exclude" ||
           entry.key.ends_with("_side");
  };
  if (std::ranges::count(node.items, "board", &Node::key) > 0) return false;
  // A list of stones is none either.
  const auto is_stone = [](const Node& item) { return item.kind == Node::Kind::kList; };
  return node.is(kAnyGame) ||
         (node.kind == Node::Kind::kList ? std::ranges::none_of(node.items, is_stone)
                                         : std::ranges::any_of(node.items, is_of_set));
}

Node load_game_document(const std::string& text) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(text, unreadable)) {
    if (lower_case(text) == kAnyGame) return {.kind = Node::Kind::kText, .scalar = text};
    const bool has_commas = !text.starts_with('{') && text.find(',') != std::string::npos;
    if (text.starts_with('[')) return parse_document(text, in_quotes(text));
    if (has_commas) return parse_document("[" + text + "]", in_quotes(text));
  }
  return load_document(PresetKind::kGame, text);
}

Game load_game(const std::string& preset_or_path) {
  return read_game(load_game_document(preset_or_path));
}

Game parse_game(std::string_view text, const std::string& source) {
  return read_game(parse_document(text, source));
}

Game read_game(const Node& node, GameSpec base) {
  if (is_set_of_games(node)) node.refuse("this is a set of games, and here one game is needed");
  GameSpec spec = std::move(base);
  const Node* board = &node;
  std::array<const Node*, 2> hands{};
  for (const Node& entry :
       node.entries(Words{"board", "stones", "rotation", "score", "stone_rule"})) {
    if (entry.key == "board") {
      board = &entry;
      read_board(entry, spec);
    } else if (entry.key == "stones") {
      hands = read_stones(entry, spec);
    } else if (entry.key == "rotation") {
      spec.rotation = static_cast<Rotation>(entry.one_of(rotation_words()));
    } else if (entry.key == "score") {
      spec.scoring = static_cast<Scoring>(entry.one_of(scoring_words()));
    } else {
      spec.stone_rule = static_cast<StoneRule>(entry.one_of(stone_rule_words()));
    }
  }
  try {
    return Game(std::move(spec));
  } catch (const GameError& error) {
    const Node* const hand = error.seat == GameError::kNone ? nullptr : hands[error.seat];
    if (hand == nullptr) board->refuse(error.what());
    (error.slot == GameError::kNone ? *hand : hand->items[error.slot]).refuse(error.what());
  }
}

std::string game_to_yaml(const GameSpec& spec) {
  std::string stones = hand_to_yaml(spec.hands[0], "  ");
  if (spec.hands[0] != spec.hands[1]) {
    stones = fmt::format("\n  first:{}\n  second:{}", hand_to_yaml(spec.hands[0], "    "),
                         hand_to_yaml(spec.hands[1], "    "));
  }
  return fmt::format("board: |\n  {}\nstones:{}\nrotation: {}\nscore: {}\nstone_rule: {}\n",
                     fmt::join(board_rows(spec), "\n  "), spec.random_stones ? " random" : stones,
                     word_of(spec.rotation), word_of(spec.scoring), word_of(spec.stone_rule));
}

std::string game_to_json(const GameSpec& spec) {
  std::string stones = hand_to_json(spec.hands[0]);
  if (spec.hands[0] != spec.hands[1]) {
    stones = fmt::format(R"({{"first": {}, "second": {}}})", stones, hand_to_json(spec.hands[1]));
  }
  return fmt::format(
      R"({{"board": ["{}"], "stones": {}, "rotation": "{}", "score": "{}", "stone_rule": "{}"}})",
      fmt::join(board_rows(spec), R"(", ")"), spec.random_stones ? R"("random")" : stones,
      word_of(spec.rotation), word_of(spec.scoring), word_of(spec.stone_rule));
}

}  // namespace boxilies
