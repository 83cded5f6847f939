#include "train/replay/replay.h"

#include <algorithm>
#include <climits>
#include <utility>

namespace boxilies {
namespace {

// Of a full replay: few enough for a checkpoint's tensors, and enough for threads to fill at once.
constexpr int kParts = 64;

}  // namespace

void Replay::add(std::span<const Samples> pieces, int capacity, const ForEachTask& for_each) {
  const int part_size = (capacity - 1) / kParts + 1;
  int stored = ends_.empty() ? 0 : ends_.back();
  // The last part is filled up first.
  std::shared_ptr<const Samples> unfilled;
  std::vector<const Samples*> sources;
  if (!parts_.empty() && parts_.back()->size() < part_size) {
    unfilled = parts_.back();
    parts_.pop_back();
    sources.push_back(unfilled.get());
  }
  for (const Samples& piece : pieces) {
    sources.push_back(&piece);
    stored += piece.size();
    size_ = std::min(capacity, size_ + piece.size());
  }
  std::vector<int> starts = {0};
  for (const Samples* const source : sources) starts.push_back(starts.back() + source->size());

  const std::size_t kept = parts_.size();
  parts_.resize(kept + (starts.back() + part_size - 1) / part_size);
  for_each(static_cast<int>(parts_.size() - kept), [&](int part, int /*thread*/) {
    const int first = part * part_size;
    const int end = std::min(first + part_size, starts.back());
    Samples filled = sources[0]->with_room_for(end - first);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const int from = std::max(first, starts[i]);
      const int count = std::min(end, starts[i + 1]) - from;
      if (count > 0) filled.append(*sources[i], from - starts[i], count);
    }
    parts_[kept + part] = std::make_shared<const Samples>(std::move(filled));
  });
  for (; parts_.size() > 1 && stored - parts_.front()->size() >= size_; parts_.pop_front()) {
    stored -= parts_.front()->size();
  }
  ends_.clear();
  for (const auto& part : parts_) {
    ends_.push_back((ends_.empty() ? 0 : ends_.back()) + part->size());
  }
}

bool Replay::operator==(const Replay& other) const {
  return size_ == other.size_ && std::ranges::equal(parts_, other.parts_, [](auto& one, auto& two) {
           return *one == *two;
         });
}

std::pair<const Samples*, int> Replay::find(int index) const {
  const int stored = index + ends_.back() - size_;
  const auto part = std::ranges::upper_bound(ends_, stored) - ends_.begin();
  return {parts_[part].get(), stored - (ends_[part] - parts_[part]->size())};
}

Sample Replay::operator[](int index) const {
  const auto [part, place] = find(index);
  return (*part)[place];
}

State Replay::state(int index) const {
  const auto [part, place] = find(index);
  return part->state(place);
}

int Replay::draw(Random& random) const {
  // Of a sample with no surprise, which must still be seen now and then or it would be forgotten.
  constexpr int kBasePriority = 8;
  while (true) {
    const int index = random.below(size_);
    const auto [part, place] = find(index);
    if (random.below(kBasePriority + kMostSurprise) < kBasePriority + part->surprise(place)) {
      return index;
    }
  }
}

void Replay::add_to(TensorFile& file, const std::string& prefix) const {
  file.metadata[prefix + "size"] = std::to_string(size_);
  file.metadata[prefix + "parts"] = std::to_string(parts_.size());
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    parts_[part]->add_to(file, prefix + std::to_string(part) + "/");
  }
}

Replay Replay::read(const TensorFile& file, const std::string& prefix, const Games& games) {
  Replay replay;
  const std::int64_t parts = file.whole_number(prefix + "parts", 0, INT_MAX);
  int stored = 0;
  for (int part = 0; part < parts; ++part) {
    replay.parts_.push_back(std::make_shared<const Samples>(
        Samples::read(file, prefix + std::to_string(part) + "/", games)));
    replay.ends_.push_back(stored += replay.parts_.back()->size());
  }
  replay.size_ = static_cast<int>(file.whole_number(prefix + "size", 0, stored));
  return replay;
}

}  // namespace boxilies
