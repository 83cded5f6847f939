#include <algorithm>

#include "agents/network/mlp/encoding.h"
#include "agents/network/mlp/network.h"

namespace boxilies::mlp {
namespace {

// Pairs of indices that mean the same: one of the new network, one of the old.
struct Matches {
  std::vector<std::pair<int, int>> features;
  std::vector<std::pair<int, int>> outputs;
};

class Matcher {
 public:
  Matcher(const GameSpec& old_spec, const GameSpec& new_spec, bool symmetric)
      : old_game_(old_spec),
        new_game_(new_spec),
        old_(old_game_, symmetric),
        new_(new_game_, symmetric) {}

  Matches match() && {
    match_totals();
    for (int kind = 0; kind < std::ssize(new_.kinds()); ++kind) match_kind(kind);
    for (const int cell : Members(new_game_.open_cells())) {
      if (old_cell(cell) == kNoCell) continue;
      found_.features.emplace_back(new_.empty_feature(cell), old_.empty_feature(old_cell(cell)));
      match_patterns(cell);
    }
    new_.for_each_link([&](int cell, int side) { match_link(cell, side); });
    return std::move(found_);
  }

 private:
  int old_cell(int cell) const {
    const int row = cell / new_game_.columns();
    const int column = cell % new_game_.columns();
    if (row >= old_game_.rows() || column >= old_game_.columns()) return kNoCell;
    const int old = row * old_game_.columns() + column;
    return contains(old_game_.open_cells(), old) ? old : kNoCell;
  }

  void match_totals() {
    // What matters about a ply is how many are left.
    for (int left = 1; left <= std::min(old_game_.length(), new_game_.length()); ++left) {
      found_.features.emplace_back(new_.ply_feature(new_game_.length() - left),
                                   old_.ply_feature(old_game_.length() - left));
    }
    const int widest = std::min(old_.widest_margin(), new_.widest_margin());
    for (int margin = -widest; margin <= widest; ++margin) {
      found_.features.emplace_back(new_.margin_feature(margin), old_.margin_feature(margin));
    }
    const int most = std::min(old_.most_captures_to_come(), new_.most_captures_to_come());
    for (int captures = -most; captures <= most; ++captures) {
      found_.outputs.emplace_back(new_.value_output(captures), old_.value_output(captures));
    }
  }

  void match_kind(int kind) {
    const int old_kind = old_.kind_of(new_.kinds()[kind]);
    if (old_kind == Encoding::kUnknown) return;
    for (int owner = 0; owner < 2; ++owner) {
      found_.features.emplace_back(new_.hand_feature(owner, kind),
                                   old_.hand_feature(owner, old_kind));
    }
    for (const int cell : Members(new_game_.open_cells())) {
      if (old_cell(cell) == kNoCell) continue;
      found_.outputs.emplace_back(new_.stone_output(cell, new_.group_of(kind)),
                                  old_.stone_output(old_cell(cell), old_.group_of(old_kind)));
    }
  }

  void match_patterns(int cell) {
    for (int pattern = 1; pattern < new_.pattern_count(cell); ++pattern) {
      const int old = new_.pattern_at(old_, old_cell(cell), Symmetry(), cell, pattern);
      for (int owner = 0; old > 0 && owner < 2; ++owner) {
        found_.features.emplace_back(new_.pattern_feature(cell, owner, pattern),
                                     old_.pattern_feature(old_cell(cell), owner, old));
      }
    }
  }

  void match_link(int cell, int side) {
    const int old = old_cell(cell);
    if (old == kNoCell || old_game_.neighbour(old, side) == kNoCell) return;
    found_.outputs.emplace_back(new_.capture_output(cell, side), old_.capture_output(old, side));
    for (int arrows = 0; arrows <= std::min(old_.most_arrows(), new_.most_arrows()); ++arrows) {
      for (int owner = 0; owner < 2; ++owner) {
        found_.features.emplace_back(new_.facing_feature(cell, side, owner, arrows),
                                     old_.facing_feature(old, side, owner, arrows));
      }
      if (arrows == 0) continue;
      found_.outputs.emplace_back(new_.exposed_output(cell, side, arrows),
                                  old_.exposed_output(old, side, arrows));
    }
  }

  Game old_game_;
  Game new_game_;
  Encoding old_;
  Encoding new_;
  Matches found_;
};

}  // namespace

void copy_shared_weights(const Weights& from, Weights& to) {
  const Matches matches = Matcher(from.game, to.game, to.shape.symmetric).match();
  for (auto& [name, array] : to.arrays) {
    const Array& old = from.arrays.at(name);
    const std::int64_t columns = array.shape.back();
    const std::int64_t old_columns = old.shape.back();
    if (name == kEmbedding) {
      for (const auto& [row, old_row] : matches.features) {
        std::copy_n(&old.values[old_row * old_columns], std::min(columns, old_columns),
                    &array.values[row * columns]);
      }
    } else if (name.starts_with(kHead)) {
      const std::int64_t rows =
          std::min(std::ssize(array.values) / columns, std::ssize(old.values) / old_columns);
      for (std::int64_t row = 0; row < rows; ++row) {
        for (const auto& [column, old_column] : matches.outputs) {
          array.values[row * columns + column] = old.values[row * old_columns + old_column];
        }
      }
    } else if (array.shape == old.shape) {
      array = old;
    }
  }
}

}  // namespace boxilies::mlp
