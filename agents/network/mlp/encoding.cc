#include "agents/network/mlp/encoding.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "env/game/rules.h"

namespace boxilies::mlp {
namespace {

constexpr int kPatternBase = 3;

// A mirror image of the game is much like it, and the same once the lopsided stones are played. But
// a turn that the rules forbid would make every stone another kind.
std::vector<Symmetry> views_of(const Game& game) {
  std::vector<Symmetry> views = board_symmetries(game);
  std::erase_if(views, [&](const Symmetry& view) {
    return !game.deals_stones() && !contains(allowed_turns(game.spec().rotation), view.turns);
  });
  return views;
}

}  // namespace

Encoding::Encoding(const Game& game, bool symmetric)
    : views_(symmetric ? views_of(game) : std::vector{board_symmetries(game).front()}),
      has_patterns_(symmetric),
      open_cells_(game.open_cells()),
      length_(game.length()),
      most_captures_to_come_(std::max(7, game.length() / 3)) {
  list_kinds(game);
  int links = 0;
  for (const int cell : Members(open_cells_)) {
    rank_[cell] = static_cast<std::uint8_t>(count(open_cells_ & lowest_bits(cell)));
    for (int side = 0; side < kSides; ++side) {
      const bool linked = game.neighbour(cell, side) != kNoCell;
      link_[cell][side] = static_cast<std::int16_t>(linked ? links++ : kUnknown);
    }
  }
  first_hand_feature_ = length_ + links * 2 * (most_arrows_ + 1);
  first_ply_feature_ = first_hand_feature_ + 2 * static_cast<int>(kinds_.size());
  feature_count_ = margin_feature(widest_margin()) + 1;
  if (has_patterns_) list_patterns();

  int next = value_outputs() + length_ * groups_;
  output_count_ = next + links * (most_arrows_ + 1);
  for (auto& sides : side_output_) {
    for (auto& outputs : sides) outputs.fill(static_cast<std::uint16_t>(no_output()));
  }
  for_each_link([&](int cell, int side) {
    auto& outputs = side_output_[cell][side];
    for (int arrows = 1; arrows <= most_arrows_; ++arrows) {
      outputs[arrows] = static_cast<std::uint16_t>(next++);
    }
    outputs[kCapture] = static_cast<std::uint16_t>(next++);
  });
}

void Encoding::list_kinds(const Game& game) {
  const Rotation rotation = game.spec().rotation;
  for (int arrows = 1; game.deals_stones() && arrows <= kSetSize; ++arrows) {
    for (const Stone stone : official_stones(arrows, rotation)) kinds_.push_back(stone);
  }
  for (const Hand& hand : game.spec().hands) {
    for (const NamedStone& entry : hand) {
      for (const Symmetry& view : views_) {
        kinds_.push_back(canonical(view.stone(entry.stone), rotation));
      }
    }
  }
  std::ranges::sort(kinds_);
  kinds_.erase(std::unique(kinds_.begin(), kinds_.end()), kinds_.end());

  kind_of_.assign(std::size_t{1} << 16, 0);
  for (int kind = 0; kind < std::ssize(kinds_); ++kind) {
    const Stone stone = kinds_[kind];
    for (const int turns : Members(allowed_turns(rotation))) {
      kind_of_[stone.turned(turns).bits()] = static_cast<std::uint8_t>(kind + 1);
    }
    for (int side = 0; side < kSides; ++side) {
      most_arrows_ = std::max(most_arrows_, stone.arrows(side));
    }
    group_of_.push_back(static_cast<std::uint8_t>(game.deals_stones() ? stone.total() - 1 : kind));
    groups_ = std::max(groups_, group_of_.back() + 1);
  }
}

void Encoding::list_patterns() {
  for (const int cell : Members(open_cells_)) {
    std::uint8_t next = 1;
    for (int side = 0; side < kSides; ++side) {
      if (link_[cell][side] != kUnknown) {
        place_value_[cell][side] = std::exchange(next, next * kPatternBase);
      }
    }
    place_value_[cell][kSides] = next;
    first_pattern_feature_[cell] = std::exchange(feature_count_, feature_count_ + 2 * (next - 1));
  }
}

int Encoding::pattern_at(const Encoding& other, int other_cell, const Symmetry& sides, int cell,
                         int pattern) const {
  int moved = 0;
  for (int side = 0; side < kSides; ++side) {
    if (place_value_[cell][side] == 0) continue;
    const int digit = pattern / place_value_[cell][side] % kPatternBase;
    const int place_value = other.place_value_[other_cell][sides.side(side)];
    if (digit > 0 && place_value == 0) return 0;
    moved += digit * place_value;
  }
  return moved;
}

int Encoding::write_patterns(const Game& game, const State& state,
                             std::int32_t* __restrict out) const {
  int top = 0;
  const auto raise_to = [&](Stone stone) {
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) top = std::max(top, stone.arrows(side));
  };
  for (const int slot : Members(state.my_hand)) raise_to(game.my_stone(state, slot));
  for (const int slot : Members(state.their_hand)) raise_to(game.their_stone(state, slot));

  int size = 0;
  for (const int cell : Members(state.mine | state.theirs)) {
    int pattern = 0;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      const int arrows = state.stones[cell].arrows(side);
      const int is_open = static_cast<int>((game.neighbour_set(cell, side) & state.empty) != 0);
      pattern += (is_open & static_cast<int>(arrows < top)) * pattern_term(cell, side, arrows);
    }
    out[size] = pattern_feature(cell, static_cast<int>(contains(state.theirs, cell)), pattern);
    size += static_cast<int>(pattern > 0);
  }
  return size;
}

int Encoding::write_features(const Game& game, const State& state,
                             std::int32_t* __restrict out) const {
  int size = 0;
  const Bits filled = state.mine | state.theirs;
  for (const int cell : Members(state.empty)) {
    out[size++] = empty_feature(cell);
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      // Written either way and then kept or not, which spares a branch that can't be foreseen.
      const Bits other = game.neighbour_set(cell, side);
      out[size] = facing_feature(cell, side, static_cast<int>((other & state.theirs) != 0),
                                 game.facing(state, cell, side));
      size += static_cast<int>((other & filled) != 0);
    }
  }
  for (const int slot : Members(state.my_hand)) {
    out[size++] = hand_feature(0, kind_of(game.my_stone(state, slot)));
  }
  for (const int slot : Members(state.their_hand)) {
    out[size++] = hand_feature(1, kind_of(game.their_stone(state, slot)));
  }
  out[size++] = ply_feature(state.ply);
  out[size++] = margin_feature(
      std::clamp(margin_without_captures(game, state), -widest_margin(), widest_margin()));
  return has_patterns_ ? size + write_patterns(game, state, out + size) : size;
}

Encoding::SlotGroups Encoding::slot_groups(const Game& game, const State& state) const {
  SlotGroups groups{};
  for (const int slot : Members(state.my_hand)) {
    groups[slot] = group_of_[kind_of(game.my_stone(state, slot))];
  }
  return groups;
}

void Encoding::answer(const Game& game, const float* outputs, const LogitOps& ops,
                      Query& query) const {
  query.value = value_of(game, *query.state, outputs, ops);
  if (query.moves.empty()) return;
  const SlotGroups groups = slot_groups(game, *query.state);
  float* logit = query.logits.data();
  for (const Placement& move : query.moves) *logit++ = logit_of(terms_of(groups, move), outputs);
}

std::vector<std::int32_t> Encoding::feature_images(const Symmetry& symmetry) const {
  std::vector<std::int32_t> images(feature_count());
  std::iota(images.begin(), images.end(), 0);
  for (const int cell : Members(open_cells_)) {
    images[empty_feature(cell)] = empty_feature(symmetry.cell[cell]);
  }
  for (int owner = 0; owner < 2; ++owner) {
    for_each_link([&](int cell, int side) {
      for (int arrows = 0; arrows <= most_arrows_; ++arrows) {
        images[facing_feature(cell, side, owner, arrows)] =
            facing_feature(symmetry.cell[cell], symmetry.side(side), owner, arrows);
      }
    });
    for (const int cell : Members(open_cells_)) {
      const int image = symmetry.cell[cell];
      for (int pattern = 1; pattern < pattern_count(cell); ++pattern) {
        images[pattern_feature(cell, owner, pattern)] =
            pattern_feature(image, owner, pattern_at(*this, image, symmetry, cell, pattern));
      }
    }
    for (int kind = 0; kind < std::ssize(kinds_); ++kind) {
      images[hand_feature(owner, kind)] =
          hand_feature(owner, kind_of(symmetry.stone(kinds_[kind])));
    }
  }
  return images;
}

std::vector<std::int32_t> Encoding::output_images(const Symmetry& symmetry) const {
  std::vector<std::int32_t> images(no_output() + 1);
  std::iota(images.begin(), images.end(), 0);
  for (const int cell : Members(open_cells_)) {
    for (int kind = 0; kind < std::ssize(kinds_); ++kind) {
      images[stone_output(cell, group_of(kind))] =
          stone_output(symmetry.cell[cell], group_of(kind_of(symmetry.stone(kinds_[kind]))));
    }
  }
  for_each_link([&](int cell, int side) {
    for (int effect = 1; effect <= kCapture; ++effect) {
      images[side_output_[cell][side][effect]] =
          side_output_[symmetry.cell[cell]][symmetry.side(side)][effect];
    }
  });
  return images;
}

}  // namespace boxilies::mlp
