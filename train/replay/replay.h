#pragma once

#include <deque>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "env/base/random.h"
#include "train/for_each_task.h"
#include "train/replay/samples.h"

namespace boxilies {

// The newest samples, in parts. Copies share those, so a copy is cheap.
class Replay {
 public:
  // Keeps the newest `capacity` samples. How the new ones are cut into pieces makes no difference.
  void add(std::span<const Samples> pieces, int capacity, const ForEachTask& for_each);
  void add(const Samples& samples, int capacity) { add({&samples, 1}, capacity, on_this_thread); }

  int size() const { return size_; }
  // 0 is the oldest.
  Sample operator[](int index) const;
  // Only its position, which is quicker.
  State state(int index) const;
  // An index. Prioritised by surprise: the network has little to learn from most positions.
  int draw(Random& random) const;

  void add_to(TensorFile& file, const std::string& prefix) const;
  // Throws InputError.
  static Replay read(const TensorFile& file, const std::string& prefix, const Games& games);

  bool operator==(const Replay& other) const;

 private:
  // The part that holds a sample, and its place there.
  std::pair<const Samples*, int> find(int index) const;

  std::deque<std::shared_ptr<const Samples>> parts_;
  std::vector<int> ends_;  // The samples in each part and those before it.
  int size_ = 0;           // The oldest part may hold more, which no longer count.
};

}  // namespace boxilies
