#include "train/self_play/guests.h"

#include <algorithm>

#include "agents/io/names.h"
#include "evaluate/play_out.h"

namespace boxilies {
namespace {

// A bot's path may hold commas, and needn't exist any more.
PlayerSpec spec_of_bot(const std::string& name, const PlayerOptions& usual) {
  std::size_t end = name.size();
  for (std::size_t comma = 0; end > 0 && (comma = name.rfind(',', end - 1)) != std::string::npos &&
                              is_player_option(name.substr(comma + 1));) {
    end = comma;
  }
  PlayerSpec spec = {.name = name.substr(0, end), .options = usual};
  apply_options(spec, std::string_view(name).substr(end));
  return spec;
}

}  // namespace

bool is_past(const std::string& name) { return name.substr(0, name.find(',')) == kPastName; }

Guest make_guest(const std::string& name, std::shared_ptr<const Weights> bot,
                 const TrainConfig& config, const Backend& backend,
                 const CancelCheck& check_cancelled) {
  PlayerOptions usual;
  usual.solver_limits.check_cancelled = check_cancelled;
  if (is_past(name)) usual.simulations = config.self_play.search.simulations;
  const PlayerSpec spec = bot ? spec_of_bot(name, usual) : parse_name(name, usual);
  if (spec.runs_code()) throw InputError("a config runs no code", {name});
  Guest guest = {name, std::move(bot)};
  if (is_past(name)) {
    if (spec.options.given.size() > (spec.options.given.contains("simulations") ? 1U : 0U)) {
      throw InputError("its only option is simulations", {name});
    }
    guest.make = backend.player(*guest.bot, config.games, spec.options.simulations);
    return guest;
  }
  check_options(spec, config.games.largest());
  guest.make =
      guest.bot ? make_player(spec, config.games, *guest.bot) : load_player(spec, config.games);
  return guest;
}

void GuestPlayers::answer(const Lineup& lineup, std::span<Turn* const> turns,
                          const CancelCheck& check_cancelled) {
  players_.resize(lineup.guests.size());
  for (int index = 0; index < std::ssize(players_); ++index) {
    std::vector<Turn*> own;
    std::vector<Line> lines;
    std::vector<std::uint64_t> seeds;
    for (Turn* const turn : turns) {
      if (turn->guest != index) continue;
      own.push_back(turn);
      lines.push_back(std::move(turn->line));
      seeds.push_back(turn->seed);
    }
    if (own.empty()) continue;
    auto& [guest, player] = players_[index];
    try {
      if (guest != lineup.guests[index]) {
        player = lineup.guests[index]->make();
        guest = lineup.guests[index];
      }
      const auto most = static_cast<std::size_t>(player->largest_batch());
      for (std::size_t first = 0; first < own.size(); first += most) {
        check_cancelled();
        const std::size_t size = std::min(most, own.size() - first);
        for (std::size_t next = first;
             Choice& choice : checked_choices(*lines[0].game, *player, {&lines[first], size},
                                              {&seeds[first], size})) {
          own[next++]->choice = std::move(choice);
        }
      }
    } catch (const InputError& error) {
      throw InputError(error.what(),
                       {(lineup.role == Lineup::Role::kTeacher ? "the teacher " : "the opponent ") +
                        in_quotes(lineup.guests[index]->name)});
    }
  }
}

}  // namespace boxilies
