#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "env/vector/rearrangement.h"
#include "train/replay/samples.h"

namespace boxilies {

// Samples as arrays of a frame, with a row of each for every sample. They are Python's Batch.
class ArrayBatch {
 public:
  // Without `has_details` there are only the observations, the masks, the policies and the targets.
  // If it `spreads_policy`, moves that lead to the same future have equal shares, each in
  // proportion to the search's for them all: a search reads only the first one's logit.
  ArrayBatch(const Frame& frame, bool has_details, bool spreads_policy)
      : frame_(frame), has_details_(has_details), spreads_policy_(spreads_policy) {}

  bool has_details() const { return has_details_; }
  // Of a row, with details.
  static double bytes_of_row(const Frame& frame);

  void clear() { size = 0; }
  // Throws InputError unless its game fits the frame.
  void add(const Sample& sample);
  // As a position of a mirror image or turn of its game, whose board is at the top left again.
  void add_image(const Sample& sample, Random& random);
  // For a frame of one game.
  void add_rearranged(const Sample& sample, const ArraySymmetry& symmetry);

  // The lists may be longer than that many rows.
  int size = 0;
  std::vector<std::int8_t> observations;
  std::vector<std::uint8_t> masks;
  std::vector<float> policies;
  std::vector<float> value_targets;
  std::vector<float> margin_targets;

  std::vector<float> values;
  std::vector<float> margins;
  std::vector<std::int64_t> actions;
  std::vector<float> search_values;
  std::vector<float> action_values;
  std::vector<float> ownership;
  std::vector<std::int64_t> plies;
  std::vector<std::int64_t> episodes;

 private:
  // Of the last sample. It is made if need be.
  template <typename Entry>
  std::span<Entry> row(std::vector<Entry>& rows, std::size_t width = 1) const;
  void write_policy(const Sample& sample);
  void write_details(const Sample& sample);

  Frame frame_;
  bool has_details_;
  bool spreads_policy_;
};

}  // namespace boxilies
