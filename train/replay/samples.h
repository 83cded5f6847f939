#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agents/io/tensor_file.h"
#include "agents/search/search.h"
#include "env/game/games.h"

namespace boxilies {

// A sample keeps no more moves of its policy than this.
inline constexpr int kMostPolicyMoves = 32;
inline constexpr int kMostSurprise = 255;

// One position of self-play with what the network should learn of it.
struct Sample {
  State state;
  int final_margin = 0;  // Of the game, for the player to move here.
  // The search's policy, in proportion to the weights. Of the moves that lead to the same future,
  // only the lowest action is listed.
  std::span<const std::uint16_t> actions;
  std::span<const std::uint16_t> weights;
  // The λ-return of the searches from here on. With td_lambda 1 it is the game's result.
  Value target;
  std::shared_ptr<const Game> game;
};

// Samples, stored compactly.
class Samples {
 public:
  explicit Samples(const Games& games)
      : set_(games), state_bytes_(games.is_one() ? games.home().state_bytes() : sizeof(State)) {}

  int size() const { return static_cast<int>(margins_.size()); }
  // Its spans and its game are valid until this changes.
  Sample operator[](int index) const;
  State state(int index) const;

  // How much there was to learn from it when it was played, from 0 to kMostSurprise.
  int surprise(int index) const { return surprises_[index]; }

  // Adds the position that `search` has searched, with no final margin yet. Returns its value.
  Value add(const Game& game, const State& state, Search& search);
  // Adds a sample of `other`, now that its game has ended.
  void add(const Samples& other, int index, int final_margin, std::optional<Value> target = {});
  void append(const Samples& other) { append(other, 0, other.size()); }
  void append(const Samples& other, int first, int count);
  // None yet, but of the same games and with room for so many like these.
  Samples with_room_for(int count) const;

  // As tensors whose names start with `prefix`. Reading throws InputError unless all is sound.
  void add_to(TensorFile& file, const std::string& prefix) const;
  static Samples read(const TensorFile& file, const std::string& prefix, const Games& games);

  bool operator==(const Samples&) const = default;

 private:
  void append_targets(std::size_t first, std::size_t count, std::vector<float>& out) const;

  // A set of one needn't store its game with each sample.
  std::size_t game_bytes() const { return set_.is_one() ? 0 : sizeof(PackedGame); }

  Games set_;
  std::size_t state_bytes_;
  std::vector<std::uint8_t> states_;
  std::vector<std::int8_t> margins_;
  std::vector<std::uint8_t> surprises_;
  std::vector<std::uint32_t> policy_starts_ = {0};  // One more than there are samples.
  std::vector<std::uint16_t> actions_;
  std::vector<std::uint16_t> weights_;
  // These two may be empty.
  std::vector<std::uint8_t> games_;  // PackedGames.
  std::vector<float> targets_;       // An outcome and a margin each.
};

}  // namespace boxilies
