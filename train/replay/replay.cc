#include "train/replay/replay.h"

#include <algorithm>
#include <climits>
#include <utility>

namespace boxilies {
namespace {

// A small part is joined with the next, so a checkpoint has few tensors however a run is cut up.
constexpr int kMostParts = 64;

}  // namespace

void Replay::add(Samples samples, int capacity) {
  int stored = (ends_.empty() ? 0 : ends_.back()) + samples.size();
  size_ = std::min(capacity, size_ + samples.size());
  if (!parts_.empty() && parts_.back()->size() < capacity / kMostParts) {
    Samples joined = *parts_.back();
    joined.append(samples);
    samples = std::move(joined);
    parts_.pop_back();
  }
  parts_.push_back(std::make_shared<const Samples>(std::move(samples)));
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

std::vector<Sample> Replay::draw(int count, Random& random) const {
  // Of a sample with no surprise, which must still be seen now and then or it would be forgotten.
  constexpr int kBasePriority = 8;
  std::vector<Sample> samples;
  samples.reserve(count);
  while (std::ssize(samples) < count) {
    const auto [part, place] = find(random.below(size_));
    if (random.below(kBasePriority + kMostSurprise) < kBasePriority + part->surprise(place)) {
      samples.push_back((*part)[place]);
    }
  }
  return samples;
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
