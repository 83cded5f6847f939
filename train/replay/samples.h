#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agents/io/tensor_file.h"
#include "agents/search/search.h"
#include "env/game/sets/games.h"
#include "train/replay/move_table.h"

namespace boxilies {

// A sample keeps no more moves of its policy than this.
inline constexpr int kMostPolicyMoves = 32;
inline constexpr int kMostSurprise = 255;

// What else self-play knows of a position, for a user's own loss. Older checkpoints lack it.
struct SampleDetails {
  bool is_known() const { return episode >= 0; }
  // By their bytes, as the value may be NaN.
  bool operator==(const SampleDetails& other) const {
    using Bytes = std::array<char, sizeof(SampleDetails)>;
    return std::bit_cast<Bytes>(*this) == std::bit_cast<Bytes>(other);
  }

  std::int64_t episode = -1;  // The game's number in its run.
  Bits owned = 0;             // The mover's cells at the end.
  float search_value = 0;
  std::int32_t action = 0;  // That was played.
};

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
  SampleDetails details;
  // The moves that the search visited, each with its value.
  std::span<const std::uint16_t> visited;
  std::span<const float> visited_values;
};

// How a game ended, for the player to move in one of its positions.
struct Ending {
  std::int64_t episode = 0;
  int margin = 0;
  Bits owned = 0;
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

  // Adds the position that `search` has searched, with no ending yet. Returns its value.
  Value add(const Game& game, const State& state, Search& search, Move played);
  // The same for a player's choice.
  void add(const Game& game, const State& state, const Choice& choice);
  // Adds a sample of `other`, now that its game has ended.
  void add(const Samples& other, int index, const Ending& ending, std::optional<Value> target = {});
  void append(const Samples& other) { append(other, 0, other.size()); }
  void append(const Samples& other, int first, int count);
  // None yet, but of the same games and with room for so many like these.
  Samples with_room_for(int count) const;

  // As tensors whose names start with `prefix`. Reading throws InputError unless all is sound.
  void add_to(TensorFile& file, const std::string& prefix) const;
  static Samples read(const TensorFile& file, const std::string& prefix, const Games& games);

  bool operator==(const Samples&) const = default;

 private:
  void add_position(const Game& game, const State& state, float search_value, Move played);
  bool is_sound() const;
  void append_targets(std::size_t first, std::size_t count, std::vector<float>& out) const;

  // A set of one needn't store its game with each sample.
  std::size_t game_bytes() const { return set_.is_one() ? 0 : sizeof(PackedGame); }

  Games set_;
  std::size_t state_bytes_;
  std::vector<std::uint8_t> states_;
  std::vector<std::int8_t> margins_;
  std::vector<std::uint8_t> surprises_;
  std::vector<SampleDetails> details_;
  MoveTable<std::uint16_t> policies_;
  MoveTable<float> visited_;
  // These two may be empty.
  std::vector<std::uint8_t> games_;  // PackedGames.
  std::vector<float> targets_;       // An outcome and a margin each.
};

}  // namespace boxilies
