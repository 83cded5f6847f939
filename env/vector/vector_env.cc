#include "env/vector/vector_env.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "env/game/notation.h"
#include "env/game/rules.h"

namespace boxilies {
namespace {

void write_flags(Bits set, std::span<std::uint8_t> out) {
  if (out.empty()) return;
  std::ranges::fill(out, 0);
  for (const int member : Members(set)) out[member] = 1;
}

void set_move(LaneMoves& moves, int lane, Move move) {
  moves.choice[lane] = move.slot * kSides + move.turns;
  moves.cell[lane] = move.cell;
}

}  // namespace

VectorEnv::VectorEnv(Games games, int size, VectorEnvOptions options)
    : games_(std::move(games)), rules_(games_), size_(size), options_(std::move(options)) {
  if (size < 1 || size > kMaxVectorEnvSize) {
    throw InputError(
        fmt::format("the number of games must be from 1 to {}, not {}", kMaxVectorEnvSize, size));
  }
  if (options_.threads < 1 || options_.threads > kMaxThreads) {
    throw InputError(
        fmt::format("threads must be from 1 to {}, not {}", kMaxThreads, options_.threads));
  }
  check_seat(games_);
  // The opponent may have to move once more.
  const int most = most_openings(games_.is_one() ? games_.home().length() : frame().cells());
  if (options_.random_openings < 0 || options_.random_openings > most) {
    throw InputError(
        fmt::format("random_openings must be from 0 to {} here, to leave a move, not {}", most,
                    options_.random_openings));
  }
  options_.keeps_moves = options_.keeps_moves || options_.opponent;
  if (options_.opponent) set_opponents({{0, options_.opponent}});
  blocks_.reserve((size + kLanes - 1) / kLanes);
  for (int first = 0; first < size; first += kLanes) {
    blocks_.push_back(
        {.first = first,
         .size = std::min(kLanes, size - first),
         .lanes = rules_.start(),
         .randoms = std::vector<Random>(kLanes),
         .games = std::vector<LaneGame>(games_.is_one() ? 0 : kLanes),
         .histories = std::vector<std::vector<Move>>(options_.keeps_moves ? kLanes : 0),
         .mine_at_start = std::vector<Bits>(options_.keeps_moves ? kLanes : 0)});
  }
  const int threads = std::min(options_.threads, static_cast<int>(blocks_.size()));
  if (threads > 1) pool_ = std::make_unique<ThreadPool>(threads);
}

double VectorEnv::bytes_for(const Games& games, int size) {
  const int history = sizeof(std::vector<Move>) + 2 * sizeof(Move) * games.frame().cells();
  const std::size_t game = games.is_one() ? 0 : sizeof(LaneGame);
  const std::size_t slot = sizeof(Block) / kLanes + ObservationLayout(games.frame()).size;
  return size * static_cast<double>(slot + history + game);
}

void VectorEnv::check_seat(const Games& games) const {
  if (!options_.opponent || options_.seat == Seat::kFirst) return;
  if (games.is_one() ? games.home().length() > 1 : options_.seat == Seat::kRandom) return;
  // Such games of a set are drawn again, so there must be others.
  Random random;
  for (int trial = 0; trial < 1000; ++trial) {
    if (games.draw(random)->length() > 1) return;
  }
  throw InputError("on a board of one cell only the first seat gets a move");
}

void VectorEnv::set_games(const Games& games) {
  if (games_.is_one()) throw InputError("an environment of one game can't take a set of games");
  const Games framed = games.in(frame());
  check_seat(framed);
  if (framed == games_) return;
  games_ = framed;
  for (Block& block : blocks_) {
    for (LaneGame& game : block.games) game.number = -1;
  }
}

void VectorEnv::set_opponents(const std::map<int, Opponent>& pool,
                              std::span<const double> weights) {
  if (!options_.opponent || pool.empty()) {
    throw InputError("an environment has an opponent either always or never");
  }
  std::map<int, Opponent> known = pool;
  for (const Block& block : blocks_) {
    for (const int lane : Members(block.running)) {
      known.insert(*opponents_.find(block.opponents[lane]));
    }
  }
  opponents_ = std::move(known);
  opponent_weight_sums_.resize(weights.size());
  std::partial_sum(weights.begin(), weights.end(), opponent_weight_sums_.begin());
  opponent_pool_.clear();
  for (const auto& [number, opponent] : pool) opponent_pool_.push_back(number);
}

std::vector<int> VectorEnv::opponent_numbers() const {
  std::vector<int> numbers;
  numbers.reserve(opponents_.size());
  for (const auto& [number, opponent] : opponents_) numbers.push_back(number);
  return numbers;
}

void VectorEnv::seed(int index, std::uint64_t seed) {
  Block& block = blocks_[index / kLanes];
  block.randoms[index % kLanes] = Random(seed);
  block.samplers[index % kLanes] = static_cast<std::uint32_t>(derive_seed(seed, 0));
}

void VectorEnv::reset(std::span<const std::uint64_t> seeds, const Buffers& out) {
  check_count(seeds.size(), "seeds");
  for (int index = 0; index < size_; ++index) seed(index, seeds[index]);
  reset_chosen(std::vector<std::uint8_t>(size_, 1), out);
}

void VectorEnv::reset_chosen(std::span<const std::uint8_t> chosen, const Buffers& out) {
  check_count(chosen.size(), "flags");
  if (std::ranges::count(chosen, 0) > 0) check_ready();
  ready_ = false;
  for_each_block([&](Block& block, int thread) {
    Bits lanes = 0;
    for (int lane = 0; lane < block.size; ++lane) {
      if (chosen[block.first + lane] != 0) lanes |= bit(lane);
    }
    start(block, lanes, thread);
    write_views(block, out);
  });
  ready_ = true;
}

void VectorEnv::reset_to(std::span<const Line> lines, const Buffers& out) {
  check_count(lines.size(), "states");
  for (int index = 0; index < size_; ++index) {
    const Game& game = lines[index].game_or(games_.home());
    if (lines[index].state.is_over() || !frame().holds(Frame::of(game)) ||
        !is_consistent(game, lines[index].state)) {
      throw InputError(
          fmt::format("game {}: the state is not an unfinished position of this game", index));
    }
  }
  for_each_block([&](Block& block, int) {
    for (int lane = 0; lane < block.size; ++lane) set(block, lane, lines[block.first + lane]);
    begin_episodes(block, lowest_bits(block.size));
    write_views(block, out);
  });
  ready_ = true;
}

void VectorEnv::step(std::span<const std::int32_t> actions, const Buffers& out) {
  check_ready();
  check_actions(actions);
  ready_ = false;
  for_each_block([&](Block& block, int thread) { step_block(block, out, thread); });
  ready_ = true;
}

void VectorEnv::observe(const Buffers& out) {
  check_ready();
  for_each_block([&](const Block& block, int) { write_views(block, out); });
}

void VectorEnv::sample_actions(std::span<std::int32_t> actions) {
  check_ready();
  check_count(actions.size(), "actions");
  for_each_block([&](Block& block, int) {
    rules_.sample(block.lanes, block.running, block.samplers, block.rows_in(actions));
  });
}

State VectorEnv::state(int index) const {
  check_ready();
  return rules_.state(blocks_[index / kLanes].lanes, index % kLanes);
}

Line VectorEnv::line(int index) {
  check_ready();
  return line_in(blocks_[index / kLanes], index % kLanes);
}

void VectorEnv::describe(std::span<Games::Number> games, std::span<std::int32_t> opponents) const {
  for (const Block& block : blocks_) {
    for (int lane = 0; lane < block.size; ++lane) {
      games[block.first + lane] = block.games.empty() ? 0 : block.games[lane].number;
      opponents[block.first + lane] = block.opponents[lane];
    }
  }
}

Line VectorEnv::line_in(Block& block, int lane) const {
  Line line = {.state = rules_.state(block.lanes, lane),
               .game = block.games.empty() ? games_[0] : block.games[lane].get()};
  if (options_.keeps_moves) {
    line.moves = block.histories[lane];
    line.mine_at_start = block.mine_at_start[lane];
  }
  return line;
}

int VectorEnv::length_of(const Block& block, int lane) const {
  return block.games.empty() ? rules_.board.length() : count(block.games[lane].packed.open_cells());
}

void VectorEnv::set(Block& block, int lane, const Line& line) const {
  const std::shared_ptr<const Game> game = line.game ? line.game : games_[0];
  rules_.set(block.lanes, lane, *game, line.state);
  if (!block.games.empty()) block.games[lane] = {-1, PackedGame(*game, line.state.deal), game};
  if (options_.keeps_moves) block.keep_history(lane, line);
}

void VectorEnv::check_ready() const {
  if (!ready_) throw InputError("the environment needs a reset of all its games first");
}

void VectorEnv::check_count(std::size_t given, const char* what) const {
  if (std::cmp_not_equal(given, size_)) {
    throw InputError(fmt::format("{} {} were given for {} games", given, what, size_));
  }
}

// Leaves the decoded moves in the blocks. Each is checked by the thread whose cache holds it.
void VectorEnv::check_actions(std::span<const std::int32_t> actions) {
  check_count(actions.size(), "actions");
  std::atomic<bool> any_refused = false;
  for_each_block([&](Block& block, int) {
    block.moves = rules_.decode(block.rows_in(actions));
    block.refused = block.running & ~block.moves.in_range;
    if (options_.autoreset == Autoreset::kDisabled) block.refused |= block.finished();
    if (block.refused == 0 && options_.illegal_action != IllegalAction::kLoses) {
      block.refused = block.running & ~rules_.legal(block.lanes, block.moves);
    }
    if (block.refused != 0) any_refused = true;
  });
  if (!any_refused) return;

  Block& block = *std::ranges::find_if(blocks_, &Block::refused);
  const int lane = std::countr_zero(block.refused);
  const int index = block.first + lane;
  if (!contains(block.running, lane)) {
    throw InputError(fmt::format("game {} is over: reset it before the next step", index));
  }
  if (!contains(block.moves.in_range, lane)) {
    throw InputError(fmt::format("game {}: action {} is out of range; actions are 0 to {}", index,
                                 actions[index], frame().action_count() - 1));
  }
  const std::shared_ptr<const Game> game = line_in(block, lane).game;
  const std::optional<Move> move = frame().move_of(*game, actions[index]);
  throw InputError(fmt::format("game {}: action {} ({}) is not legal", index, actions[index],
                               move ? format_move(*game, *move) : "beyond its board or its hand"));
}

// Each thread takes one stretch of blocks, so that its games tend to stay in its own cache.
template <typename Work>
void VectorEnv::for_each_block(const Work& work) {
  const int parts = pool_ ? pool_->threads() : 1;
  const auto run_part = [&](int part, int thread) {
    const std::size_t end = blocks_.size() * (part + 1) / parts;
    for (std::size_t i = blocks_.size() * part / parts; i < end; ++i) {
      if (pool_) ThreadPool::check_siblings();
      work(blocks_[i], thread);
    }
  };
  if (pool_) {
    pool_->run_checked(parts, std::cref(run_part), options_.check_cancelled);
  } else {
    run_part(0, 0);
  }
}

void VectorEnv::start(Block& block, Bits chosen, int thread) const {
  if (chosen == 0) return;
  rules_.restart(block.lanes, chosen);
  if (!block.games.empty()) {
    for (const int lane : Members(chosen)) draw_game(block, lane);
  } else if (rules_.board.deals_stones()) {
    for (const int lane : Members(chosen)) {
      const auto deal = static_cast<std::uint32_t>(block.randoms[lane]());
      rules_.lay_out(block.lanes, lane, PackedGame(rules_.board, deal), deal);
    }
  }
  for (const int lane : Members(options_.keeps_moves ? chosen : 0)) block.histories[lane].clear();
  begin_episodes(block, chosen);
  if (options_.random_openings > 0) play_openings(block, chosen);
  if (!options_.opponent) return;
  Bits opponents_turn = 0;
  for (const int lane : Members(chosen)) {
    const int seat = options_.seat == Seat::kRandom ? block.randoms[lane].below(2)
                                                    : static_cast<int>(options_.seat);
    if (std::ssize(block.histories[lane]) % 2 != seat && length_of(block, lane) > 1) {
      opponents_turn |= bit(lane);
    }
  }
  reply(block, opponents_turn, thread);
}

void VectorEnv::draw_game(Block& block, int lane) const {
  auto& [number, packed, game] = block.games[lane];
  Random& random = block.randoms[lane];
  std::uint32_t deal = 0;
  do {
    number = games_.draw_number(random);
    game = games_.spec().distribution ? nullptr : games_[number];
    deal = game && game->deals_stones() ? static_cast<std::uint32_t>(random()) : 0;
    packed = game ? PackedGame(*game, deal) : games_.packed(number);
  } while (options_.opponent && options_.seat == Seat::kSecond && length_of(block, lane) == 1);
  rules_.lay_out(block.lanes, lane, packed, deal);
}

void VectorEnv::begin_episodes(Block& block, Bits chosen) const {
  block.running |= chosen;
  block.truncated &= ~chosen;
  for (const int lane : Members(options_.max_steps > 0 ? chosen : 0)) block.steps[lane] = 0;
  const int opponents = static_cast<int>(opponent_pool_.size());
  for (const int lane : Members(opponents > 0 ? chosen : 0)) {
    Random& random = block.randoms[lane];
    const int drawn = !opponent_weight_sums_.empty()
                          ? random.index_by(opponent_weight_sums_)
                          : (opponents > 1 ? random.below(opponents) : 0);
    block.opponents[lane] = opponent_pool_[drawn];
  }
}

void VectorEnv::play_openings(Block& block, Bits chosen) const {
  PerLane<int> plies{};
  for (const int lane : Members(chosen)) {
    plies[lane] = block.randoms[lane].below(
        std::min(options_.random_openings, most_openings(length_of(block, lane))) + 1);
  }
  for (int ply = 0; ply < options_.random_openings; ++ply) {
    LaneMoves moves{};
    Bits moving = 0;
    for (const int lane : Members(chosen)) {
      if (plies[lane] <= ply) continue;
      moving |= bit(lane);
      set_move(moves, lane, rules_.random_move(block.lanes, lane, block.randoms[lane]));
    }
    play(block, moves, moving);
  }
}

void VectorEnv::truncate(Block& block, Bits stepped, const Buffers& out) const {
  Bits at_limit = 0;
  for (const int lane : Members(options_.max_steps > 0 ? stepped : 0)) {
    if (++block.steps[lane] >= options_.max_steps) at_limit |= bit(lane);
  }
  block.truncated |= at_limit & block.running;
  block.running &= ~at_limit;
  write_flags(at_limit, block.rows_in(out.truncated));
}

// Both return the lanes whose board they filled.
Bits VectorEnv::play(Block& block, const LaneMoves& moves, Bits chosen) const {
  for (const int lane : Members(options_.keeps_moves ? chosen : 0)) {
    block.histories[lane].emplace_back(
        moves.choice[lane] / kSides, moves.choice[lane] % kSides,
        frame().board_cell_of(block.lanes.widths[lane], moves.cell[lane]));
  }
  return rules_.play(block.lanes, moves, chosen);
}

Bits VectorEnv::reply(Block& block, Bits chosen, int thread) const {
  if (chosen == 0) return 0;
  LaneMoves moves{};
  for (Bits waiting = chosen; waiting != 0;) {
    const int opponent = block.opponents[std::countr_zero(waiting)];
    Bits its_games = 0;
    std::vector<Line> lines;
    std::vector<std::uint64_t> seeds;
    lines.reserve(count(waiting));
    seeds.reserve(count(waiting));
    for (const int lane : Members(waiting)) {
      if (block.opponents[lane] != opponent) continue;
      its_games |= bit(lane);
      lines.push_back(line_in(block, lane));
      seeds.push_back(block.randoms[lane]());
    }
    const std::vector<Move> replies = opponents_.at(opponent)(lines, seeds, thread);
    for (auto move = replies.begin(); const int lane : Members(its_games)) {
      set_move(moves, lane,
               {move->slot, move->turns, frame().cell_of(block.lanes.widths[lane], move->cell)});
      ++move;
    }
    waiting ^= its_games;
  }
  return play(block, moves, chosen);
}

void VectorEnv::step_block(Block& block, const Buffers& out, int thread) const {
  const Bits waiting = block.finished();
  const Bits stepped = block.running;
  Bits full = 0;
  Bits illegal = 0;
  if (block.running != 0) {
    // Otherwise check_actions() has seen to it.
    if (options_.illegal_action == IllegalAction::kLoses) {
      illegal = block.running & ~rules_.legal(block.lanes, block.moves);
    }
    const Bits moving = block.running & ~illegal;
    full = play(block, block.moves, moving);
    if (options_.opponent) {
      rules_.turn_view(block.lanes, full);
      full |= reply(block, moving & ~full, thread);
    }
    block.running = moving & ~full;
  }
  write_results(block, full, illegal, out);
  truncate(block, stepped, out);

  const bool at_once = options_.autoreset == Autoreset::kSameStep;
  if (at_once && block.finished() != 0) {
    write_views(block, {.observations = out.final_observations});
  }
  start(block, at_once ? block.finished() : waiting, thread);
  write_views(block, out);
}

void VectorEnv::write_results(const Block& block, Bits full, Bits illegal,
                              const Buffers& out) const {
  write_flags(full | illegal, block.rows_in(out.terminated));
  write_flags(illegal, block.rows_in(out.illegal));
  const std::span<float> rewards = block.rows_in(out.rewards);
  std::ranges::fill(rewards, 0.0F);
  if (rewards.empty() || (full | illegal) == 0) return;

  const auto reward_for = [&](int margin) {
    return static_cast<float>(options_.reward == Reward::kMargin ? margin : sign(margin));
  };
  // Without an opponent, a full board is shown from the side of the player who did not fill it.
  const int view = options_.opponent ? 1 : -1;
  const PerLane<std::int8_t> margins = rules_.margins(block.lanes);
  for (const int lane : Members(full)) rewards[lane] = reward_for(view * margins[lane]);
  for (const int lane : Members(illegal)) {
    const PackedGame game =
        block.games.empty() ? PackedGame(rules_.board) : block.games[lane].packed;
    rewards[lane] =
        reward_for(-largest_margin(static_cast<Scoring>(game.scoring), length_of(block, lane),
                                   game.hand_sizes[0], game.hand_sizes[1]));
  }
}

void VectorEnv::write_views(const Block& block, const Buffers& out) const {
  if (const auto rows = block.rows_in(out.observations, observation_bytes()); !rows.empty()) {
    options_.packs_observations ? rules_.write_packed_observations(block.lanes, rows)
                                : rules_.write_observations(block.lanes, rows);
  }
  if (!out.masks.empty()) {
    rules_.write_masks(block.lanes, block.running | block.truncated,
                       block.rows_in(out.masks, frame().action_count()));
  }
}

}  // namespace boxilies
