#include "train/learner/mlp/packed.h"

#include <algorithm>
#include <array>

namespace boxilies::mlp {

void Part::clear() {
  for (auto* const list : {&features, &starts, &captures, &move_counts, &terms}) list->clear();
  shares.clear();
}

void Part::add(const Encoding& encoding, const Game& game, const State& state) {
  std::array<std::int32_t, kMaxActiveFeatures> active;
  starts.push_back(static_cast<std::int32_t>(features.size()));
  features.insert(features.end(), active.data(),
                  active.data() + encoding.write_features(game, state, active.data()));
}

void Part::add(const Loss& loss, const Game& game, const Sample& sample, int symmetry) {
  std::array<std::int32_t, kMaxActiveFeatures> active;
  starts.push_back(static_cast<std::int32_t>(features.size()));
  features.insert(features.end(), active.data(),
                  active.data() + loss.write_features(sample.state, symmetry, active.data()));
  captures.push_back((sample.final_margin - margin_without_captures(game, sample.state)) / 2);

  policy.read(game, sample);
  shares.insert(shares.end(), policy.shares.begin(), policy.shares.end());
  move_counts.push_back(static_cast<std::int32_t>(policy.moves.size()));
  const Encoding::SlotGroups groups = loss.encoding().slot_groups(game, sample.state);
  for (const Placement& move : policy.moves) {
    for (const int term : loss.encoding().terms_of(groups, move)) {
      terms.push_back(loss.output_images(symmetry)[term]);
    }
  }
}

Packed::Packed(std::span<Part> parts, const Views& views, Upload& upload,
               const ForEachTask& for_each) {
  std::int64_t positions = 0;
  std::int32_t listed = 0;
  std::int64_t most_moves = 0;
  for (Part& part : parts) {
    part.first_position = std::exchange(positions, positions + std::ssize(part.starts));
    part.first_feature = std::exchange(listed, listed + static_cast<int>(part.features.size()));
    for (const std::int64_t moves : part.move_counts) most_moves = std::max(most_moves, moves);
  }
  features = upload.reserve<std::int32_t>(listed);
  starts = upload.reserve<std::int32_t>(positions);
  captures = upload.reserve<std::int32_t>(most_moves > 0 ? positions : 0);
  terms = upload.reserve<std::int32_t>(positions * most_moves * kTermsOfMove);
  shares = upload.reserve<float>(positions * most_moves);
  feature_images = upload.reserve<std::int32_t>(std::ssize(views.features));
  unit_images = upload.reserve<std::int32_t>(std::ssize(views.units));
  output_images = upload.reserve<std::int32_t>(std::ssize(views.outputs));
  upload.open();
  std::ranges::copy(views.features, upload.data(feature_images));
  std::ranges::copy(views.units, upload.data(unit_images));
  std::ranges::copy(views.outputs, upload.data(output_images));

  for_each(static_cast<int>(parts.size()), [&](int index, int /*thread*/) {
    const Part& part = parts[index];
    std::ranges::copy(part.features, upload.data(features) + part.first_feature);
    std::ranges::transform(part.starts, upload.data(starts) + part.first_position,
                           [&](std::int32_t start) { return start + part.first_feature; });
    if (part.captures.empty()) return;
    std::ranges::copy(part.captures, upload.data(captures) + part.first_position);
    float* share = upload.data(shares) + part.first_position * most_moves;
    std::int32_t* term = upload.data(terms) + part.first_position * most_moves * kTermsOfMove;
    for (std::int64_t first = 0; const std::int64_t moves : part.move_counts) {
      share = std::fill_n(std::copy_n(&part.shares[first], moves, share), most_moves - moves, -1);
      term = std::copy_n(&part.terms[first * kTermsOfMove], moves * kTermsOfMove, term);
      term = std::fill_n(term, (most_moves - moves) * kTermsOfMove, 0);
      first += moves;
    }
  });
}

}  // namespace boxilies::mlp
