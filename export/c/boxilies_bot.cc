#include "boxilies_bot.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <new>
#include <utility>

#include "agents/engine/engine.h"
#include "env/base/processor.h"
#include "env/game/notation.h"
#include "env/game/position_text.h"

namespace boxilies {
// The exporter writes bot_data.cc, which defines this.
ShippedBot exported_bot();

static const ShippedBot& shipped() {
  static const ShippedBot bot = exported_bot();
  return bot;
}
}  // namespace boxilies

struct BoxiliesGame {
  enum Activity : std::uint8_t { kIdle, kThinking, kStopping };

  boxilies::Engine engine_for(const boxilies::GameSpec& spec) const {
    return {boxilies::Game(spec), boxilies::shipped(), [this] {
              if (activity == kStopping) throw boxilies::Cancelled();
            }};
  }

  std::atomic<Activity> activity = kIdle;
  boxilies::Engine engine = engine_for(boxilies::shipped().game);
  std::array<char, 256> error{};  // Of fixed size, so that reporting can't fail.
};

namespace boxilies {
namespace {

static_assert(BOXILIES_MAX_CELLS == kMaxCells && BOXILIES_MAX_HAND == kMaxHand);
static_assert(BOXILIES_HARD + 1 == kLevels.size());

struct Refusal {
  BoxiliesStatus status;
  const char* cause;
};

void require(bool holds, const char* cause, BoxiliesStatus status = BOXILIES_BAD_ARGUMENT) {
  if (!holds) throw Refusal{status, cause};
}

void require_pointer(const void* pointer) { require(pointer != nullptr, "a pointer is null"); }

// No exception may reach C. An InputError becomes `bad_input`.
template <typename Call>
BoxiliesStatus guarded(BoxiliesGame* game, BoxiliesStatus bad_input, const Call& call) {
  if (game == nullptr) return BOXILIES_BAD_ARGUMENT;
  const auto end = [&](BoxiliesStatus status, const char* cause) {
    std::snprintf(game->error.data(), game->error.size(), "%s", cause);
    return status;
  };
  try {
    call(game->engine);
    return end(BOXILIES_OK, "");
  } catch (const Refusal& refusal) {
    return end(refusal.status, refusal.cause);
  } catch (const Cancelled&) {
    return end(BOXILIES_STOPPED, "it was stopped");
  } catch (const GameOver& error) {
    return end(BOXILIES_GAME_OVER, error.what());
  } catch (const InputError& error) {
    return end(bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return end(BOXILIES_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return end(BOXILIES_FAILED, error.what());
  }
}

// A stop that boxilies_stop() has accepted counts, even if the work was done before it was seen.
template <typename Think>
auto stoppable(BoxiliesGame* game, const Think& think) {
  game->activity = BoxiliesGame::kThinking;
  try {
    auto result = think();
    if (game->activity.exchange(BoxiliesGame::kIdle) == BoxiliesGame::kStopping) throw Cancelled();
    return result;
  } catch (...) {
    game->activity = BoxiliesGame::kIdle;
    throw;
  }
}

BoxiliesMove to_c(Move move) { return {move.slot, move.turns, move.cell}; }

BoxiliesStone to_c(int owner, Stone stone) {
  const auto [north, east, south, west] = stone.sides();
  return {owner, {north, east, south, west}};
}

std::string text_of(const Game& game, BoxiliesMove move) {
  require(move.slot >= 0 && move.slot < game.slots() && move.turns >= 0 && move.turns < kSides &&
              move.cell >= 0 && move.cell < game.cells(),
          "the move's slot, turns or cell is out of range", BOXILIES_ILLEGAL_MOVE);
  return format_move(game, {move.slot, move.turns, move.cell});
}

Hand hand_of(const int* arrows, int size) {
  require_pointer(arrows);
  require(std::all_of(arrows, arrows + size * kSides,
                      [](int number) { return number >= 0 && number <= kMaxArrows; }),
          "a side has from 0 to 15 arrows");
  Hand hand;
  for (; size > 0; --size, arrows += kSides) {
    hand.push_back({{arrows[kNorth], arrows[kEast], arrows[kSouth], arrows[kWest]}, ""});
  }
  return hand;
}

BoxiliesPosition position_of(const Game& game, const State& state) {
  BoxiliesPosition position{.columns = game.columns(),
                            .rows = game.rows(),
                            .moves_made = state.ply,
                            .seat_to_move = state.seat(),
                            .is_over = state.is_over() ? 1 : 0,
                            .margin = margin_for(game, state, 0),
                            .hand_sizes = {game.hand_size(0), game.hand_size(1)}};
  for (int cell = 0; cell < kMaxCells; ++cell) {
    int owner = contains(state.empty, cell) ? BOXILIES_EMPTY : BOXILIES_HOLE;
    if (contains(state.mine | state.theirs, cell)) owner = state.owner_of(cell);
    position.board[cell] = to_c(owner, state.stones[cell]);
  }
  for (int seat = 0; seat < 2; ++seat) {
    const Bits held = state.hand_of(seat);
    for (int slot = 0; slot < kMaxHand; ++slot) {
      position.hands[seat][slot] = contains(held, slot)
                                       ? to_c(seat, game.stone(seat, slot, state.deal))
                                       : to_c(BOXILIES_EMPTY, {});
    }
  }
  return position;
}

// The way through text says why a move is illegal, and takes any turn that looks the same.
Move legal_move(const Engine& engine, BoxiliesMove move) {
  if (engine.state().is_over()) throw GameOver();
  return engine.parse_move(text_of(engine.game(), move));
}

void require_list(const void* items, int capacity, const int* total) {
  require_pointer(total);
  require(capacity >= 0, "the capacity is negative");
  if (capacity > 0) require_pointer(items);
}

// `limit` is simulations or seconds.
BoxiliesChoice search(Engine& engine, const char* limit, double amount) {
  PlayerOptions options = shipped().options;
  options.set(limit, amount);
  engine.set_player(options);
  const Choice choice = engine.choose();
  const Value value = choice.value.value_or(Value());
  return {to_c(choice.move), value.outcome, value.margin, choice.simulations};
}

}  // namespace

// A function with C linkage is the same function in any namespace, but it doesn't inherit
// the header's visibility.
extern "C" {

BOXILIES_API BoxiliesStatus boxilies_new_game(uint32_t deal, BoxiliesGame** game) {
  if (game == nullptr) return BOXILIES_BAD_ARGUMENT;
  *game = nullptr;
  if (processor_fault() != nullptr) return BOXILIES_OLD_PROCESSOR;
  try {
    auto made = std::make_unique<BoxiliesGame>();
    made->engine.set_position("", {.fresh = deal});
    *game = made.release();
    return BOXILIES_OK;
  } catch (const std::bad_alloc&) {
    return BOXILIES_OUT_OF_MEMORY;
  } catch (const std::exception&) {
    return BOXILIES_FAILED;
  }
}

BOXILIES_API void boxilies_free_game(BoxiliesGame* game) { delete game; }

BOXILIES_API const char* boxilies_error(const BoxiliesGame* game) {
  if (game != nullptr) return game->error.data();
  const char* const fault = processor_fault();
  return fault != nullptr ? fault : "there is no game";
}

BOXILIES_API BoxiliesStatus boxilies_set_rules(BoxiliesGame* game, const BoxiliesRules* rules) {
  return guarded(game, BOXILIES_BAD_ARGUMENT, [&](Engine& engine) {
    require_pointer(rules);
    require(rules->rotation >= 0 && rules->rotation <= BOXILIES_NO_TURNS,
            "the rotation is no BoxiliesRotation");
    GameSpec spec = {.columns = rules->columns,
                     .rows = rules->rows,
                     .holes = rules->holes,
                     .rotation = static_cast<Rotation>(rules->rotation),
                     .scoring = rules->hands_score != 0 ? Scoring::kBoardAndHand : Scoring::kBoard,
                     .stone_rule = StoneRule::kFree};
    for (int seat = 0; seat < 2; ++seat) {
      const int size = rules->hand_sizes[seat];
      require(size >= 0 && size <= kMaxHand, "a hand has at most 35 stones");
      spec.hands[seat].clear();
      for (int slot = 0; slot < size; ++slot) {
        spec.hands[seat].push_back(hand_of(rules->hands[seat][slot], 1).front());
      }
    }
    engine = game->engine_for(spec);
  });
}

BOXILIES_API BoxiliesStatus boxilies_set_stones(BoxiliesGame* game, const int* first_hand,
                                                const int* second_hand) {
  return guarded(game, BOXILIES_BAD_ARGUMENT, [&](Engine& engine) {
    GameSpec spec = engine.game().spec();
    spec.random_stones = false;
    if (architecture_of(shipped().weights.shape).plays_any_game()) {
      spec.stone_rule = StoneRule::kFree;
    }
    spec.hands = {hand_of(first_hand, engine.game().hand_size(0)),
                  hand_of(second_hand, engine.game().hand_size(1))};
    engine = game->engine_for(spec);
  });
}

BOXILIES_API BoxiliesStatus boxilies_set_moves(BoxiliesGame* game, const char* moves) {
  return guarded(game, BOXILIES_ILLEGAL_MOVE, [&](Engine& engine) {
    require_pointer(moves);
    engine.set_position(moves, {.current = engine.state().deal});
  });
}

BOXILIES_API BoxiliesStatus boxilies_text(BoxiliesGame* game, char text[BOXILIES_TEXT_SIZE]) {
  return guarded(game, BOXILIES_FAILED, [&](Engine& engine) {
    require_pointer(text);
    std::snprintf(text, BOXILIES_TEXT_SIZE, "%s",
                  format_position(engine.game(), engine.line()).c_str());
  });
}

BOXILIES_API BoxiliesStatus boxilies_play(BoxiliesGame* game, BoxiliesMove move) {
  return guarded(game, BOXILIES_ILLEGAL_MOVE,
                 [&](Engine& engine) { engine.play(legal_move(engine, move)); });
}

BOXILIES_API BoxiliesStatus boxilies_undo(BoxiliesGame* game) {
  return guarded(game, BOXILIES_ILLEGAL_MOVE, [](Engine& engine) { engine.undo(); });
}

BOXILIES_API BoxiliesStatus boxilies_position(BoxiliesGame* game, BoxiliesPosition* position) {
  return guarded(game, BOXILIES_FAILED, [&](Engine& engine) {
    require_pointer(position);
    *position = position_of(engine.game(), engine.state());
  });
}

BOXILIES_API BoxiliesStatus boxilies_stone_on(BoxiliesGame* game, int cell, int* seat, int* slot) {
  return guarded(game, BOXILIES_FAILED, [&](Engine& engine) {
    require_pointer(seat);
    require_pointer(slot);
    require(cell >= 0 && cell < engine.game().cells(), "the cell is out of range");
    const std::vector<Move> moves = placing_moves(engine.game(), engine.line());
    const auto found = std::ranges::find(moves, cell, &Move::cell);
    *seat = found == moves.end() ? BOXILIES_EMPTY : static_cast<int>(found - moves.begin()) % 2;
    *slot = found == moves.end() ? BOXILIES_EMPTY : int{found->slot};
  });
}

BOXILIES_API BoxiliesStatus boxilies_legal_moves(BoxiliesGame* game, BoxiliesMove* moves,
                                                 int capacity, int* total) {
  return guarded(game, BOXILIES_FAILED, [&](Engine& engine) {
    require_list(moves, capacity, total);
    const std::vector<Move> legal = legal_moves(engine.game(), engine.state());
    *total = static_cast<int>(legal.size());
    for (int i = 0; i < std::min(capacity, *total); ++i) moves[i] = to_c(legal[i]);
  });
}

BOXILIES_API BoxiliesStatus boxilies_captures(BoxiliesGame* game, BoxiliesMove move,
                                              uint64_t* cells) {
  return guarded(game, BOXILIES_ILLEGAL_MOVE, [&](Engine& engine) {
    require_pointer(cells);
    *cells = captured_by(engine.game(), engine.state(), legal_move(engine, move));
  });
}

BOXILIES_API BoxiliesStatus boxilies_choose(BoxiliesGame* game, int simulations,
                                            BoxiliesChoice* choice) {
  return guarded(game, BOXILIES_FAILED, [&](Engine& engine) {
    require_pointer(choice);
    require(simulations >= 0 && simulations <= BOXILIES_MAX_SIMULATIONS,
            "the simulations must be from 0 to 1000000");
    *choice = stoppable(game, [&] { return search(engine, "simulations", simulations); });
  });
}

BOXILIES_API BoxiliesStatus boxilies_choose_in_time(BoxiliesGame* game, double seconds,
                                                    BoxiliesChoice* choice) {
  return guarded(game, BOXILIES_FAILED, [&](Engine& engine) {
    require_pointer(choice);
    require(seconds >= 0, "the seconds must be 0 or more");
    *choice = stoppable(game, [&] { return search(engine, "seconds", seconds); });
  });
}

BOXILIES_API BoxiliesStatus boxilies_choose_at_level(BoxiliesGame* game, int level, uint64_t seed,
                                                     BoxiliesMove* move) {
  if (level >= BOXILIES_EASY && level <= BOXILIES_HARD) {
    return boxilies_choose_at_strength(game, kLevels[level].place, seed, move);
  }
  return guarded(game, BOXILIES_FAILED,
                 [](Engine& /*engine*/) { require(false, "the level is no BoxiliesLevel"); });
}

BOXILIES_API BoxiliesStatus boxilies_choose_at_strength(BoxiliesGame* game, double level,
                                                        uint64_t seed, BoxiliesMove* move) {
  return guarded(game, BOXILIES_BAD_ARGUMENT, [&](Engine& engine) {
    require_pointer(move);
    *move = stoppable(game, [&] {
      engine.set_player(shipped().options, level_at(level));
      return to_c(engine.choose(seed).move);
    });
  });
}

BOXILIES_API BoxiliesStatus boxilies_hints(BoxiliesGame* game, BoxiliesHint* hints, int capacity,
                                           int* total) {
  return guarded(game, BOXILIES_FAILED, [&](Engine& engine) {
    require_list(hints, capacity, total);
    const Analysis analysis = stoppable(game, [&] { return engine.hints(); });
    *total = static_cast<int>(analysis.moves.size());
    for (int i = 0; i < std::min(capacity, *total); ++i) {
      hints[i] = {to_c(analysis.moves[i].move), analysis.moves[i].margin, analysis.exact ? 1 : 0};
    }
  });
}

BOXILIES_API int boxilies_stop(BoxiliesGame* game) {
  if (game == nullptr) return 0;
  BoxiliesGame::Activity found = BoxiliesGame::kThinking;
  game->activity.compare_exchange_strong(found, BoxiliesGame::kStopping);
  return found == BoxiliesGame::kIdle ? 0 : 1;
}

BOXILIES_API BoxiliesStatus boxilies_parse_move(BoxiliesGame* game, const char* text,
                                                BoxiliesMove* move) {
  return guarded(game, BOXILIES_ILLEGAL_MOVE, [&](Engine& engine) {
    require_pointer(text);
    require_pointer(move);
    *move = to_c(engine.parse_move(text));
  });
}

BOXILIES_API BoxiliesStatus boxilies_format_move(BoxiliesGame* game, BoxiliesMove move,
                                                 char text[BOXILIES_MOVE_TEXT_SIZE]) {
  return guarded(game, BOXILIES_FAILED, [&](Engine& engine) {
    require_pointer(text);
    std::snprintf(text, BOXILIES_MOVE_TEXT_SIZE, "%s", text_of(engine.game(), move).c_str());
  });
}

}  // extern "C"
}  // namespace boxilies
