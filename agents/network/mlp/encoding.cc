#include "agents/network/mlp/encoding.h"

#include <algorithm>
#include <numeric>

#include "env/game/rules.h"

namespace boxilies::mlp {

Encoding::Encoding(const Game& game)
    : open_cells_(game.open_cells()),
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
    for (const NamedStone& entry : hand) kinds_.push_back(canonical(entry.stone, rotation));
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
  return size;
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
