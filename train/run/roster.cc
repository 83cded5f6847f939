#include "train/run/roster.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "agents/io/bot_file.h"
#include "agents/io/names.h"

namespace boxilies {
namespace {

// `past` draws from so many of the newest milestones.
constexpr std::size_t kMostPast = 32;

bool is_past_guest(const std::shared_ptr<const Guest>& guest) { return is_past(guest->name); }

}  // namespace

Roster::Roster(std::shared_ptr<const Backend> backend, GivenPlayers given, bool allows_code,
               CancelCheck check_cancelled)
    : backend_(std::move(backend)),
      given_(std::move(given)),
      allows_code_(allows_code),
      check_cancelled_(std::move(check_cancelled)) {}

std::shared_ptr<const Guest> Roster::find(const std::string& name, RunState& state) const {
  const auto made = [&](const Weights* bot) {
    return std::make_shared<const Guest>(
        make_guest(name, bot != nullptr ? std::make_shared<const Weights>(*bot) : nullptr,
                   state.config, *backend_, check_cancelled_));
  };
  if (is_past(name)) return made(&state.learner.weights);
  const GivenPlayer none;
  const GivenPlayer& given = given_.contains(name) ? given_.at(name) : none;
  if (given.make) {
    if (!allows_code_) throw InputError("it runs code of yours, which a cluster's workers can't");
    return std::make_shared<const Guest>(
        Guest{.name = name, .make = given.make(state.config.games), .runs_code = true});
  }
  if (!state.guest_bots.contains(name)) {
    const std::optional<PlayerSpec> spec = given.bot || name.starts_with(kOwnPrefix)
                                               ? std::nullopt
                                               : std::optional(parse_player(name));
    if (!given.bot && (!spec || spec->runs_code())) {
      throw InputError(
          "no config runs code, so give it with --opponent or --teacher, or to train() in Python");
    }
    if (spec && spec->kind != PlayerKind::kBot) return made(nullptr);
    state.guest_bots[name] = given.bot ? *given.bot : load_bot(spec->name);
  }
  return made(&state.guest_bots.at(name));
}

void Roster::take_up(RunState& state) {
  const TrainConfig& config = state.config;
  const bool is_taught = !config.teacher.empty();
  const Words names = is_taught ? Words{config.teacher} : state.opponents().names;
  if (is_taught && is_past(config.teacher)) {
    throw InputError("a run's own past can't be its teacher");
  }
  lineup_ = {is_taught ? Lineup::Role::kTeacher : Lineup::Role::kOpponent,
             is_taught ? 1 : state.opponents().share};
  for (const std::string& name : names) {
    try {
      lineup_.guests.push_back(find(name, state));
    } catch (const InputError& error) {
      throw InputError(
          error.place.source == name ? error.cause : error.what(),
          {fmt::format("the {} {}", is_taught ? "teacher" : "opponent", in_quotes(name))});
    }
  }
  for (auto& [name, player] : given_) player.bot.reset();
  std::erase_if(state.guest_bots,
                [&](const auto& bot) { return std::ranges::count(names, bot.first) == 0; });
  if (!is_taught && lineup_.share == 1 && !meets_past()) lineup_.role = Lineup::Role::kTarget;

  const auto game = std::make_shared<const Game>(config.games.largest());
  for (int guest = 0; guest < std::ssize(names); ++guest) {
    Turn trial = {guest, {.state = game->start(), .game = game}};
    GuestPlayers().answer(lineup_, std::array{&trial}, check_cancelled_);
  }
}

bool Roster::change(RunState& state, const std::optional<Words>& names, std::optional<float> share,
                    const GivenPlayers& given) {
  if (!state.config.teacher.empty()) throw InputError("a run with a teacher has no opponents");
  const Opponents before = state.opponents();
  const Opponents after = {names.value_or(before.names), share.value_or(before.share)};
  if (!names && after.names.empty() && after.share > 0) {
    throw InputError("opponent_share would have no effect, as there are no opponents");
  }
  if (after != before) state.changed_opponents = after;
  const std::map<std::string, Weights> bots = state.guest_bots;
  if (names) {
    std::erase_if(state.guest_bots,
                  [](const auto& bot) { return !bot.first.starts_with(kOwnPrefix); });
  }
  for (const auto& [name, player] : given) given_[name] = player;
  take_up(state);
  return after != before || bots != state.guest_bots ||
         std::ranges::any_of(given, [](const auto& each) { return each.second.make != nullptr; });
}

bool Roster::meets_past() const { return std::ranges::any_of(lineup_.guests, is_past_guest); }

void Roster::read_past(const CheckpointSeries& checkpoints, const RunState& state) {
  if (!meets_past()) past_.clear();
  if (!meets_past() || !past_.empty()) return;
  for (const int iteration : checkpoints.iterations()) {
    if (past_.size() > kMostPast) return;
    try {
      const std::string bytes = read_tensor_bytes(checkpoints.path_of(iteration));
      const TensorFile file = parse_tensor_file(bytes);
      if (is_whole_checkpoint(file) && !is_milestone(file)) continue;
      past_[iteration] =
          std::make_shared<const Weights>(backend_->adopt(read_weights(file), state.config.games));
    } catch (const InputError&) {
      // A damaged one is no opponent, and no reason to stop.
      continue;
    }
  }
}

void Roster::remember(const RunState& state) {
  if (!meets_past() || !state.is_milestone()) return;
  past_[state.totals.iterations] = std::make_shared<const Weights>(state.learner.weights);
  if (past_.size() > kMostPast + 1) past_.erase(past_.begin());
}

// All of an iteration's games meet the same milestone, so that its batches stay large. The games
// after a milestone start before it is saved, so it counts only from the next iteration on.
Lineup Roster::lineup(const TrainConfig& config, int iterations, const Weights& newest) const {
  Lineup lineup = lineup_;
  Random random(derive_seed(derive_seed(config.seed, kPastStream), iterations));
  for (std::shared_ptr<const Guest>& guest : lineup.guests) {
    if (!is_past_guest(guest)) continue;
    const auto end = past_.lower_bound(iterations);
    const int known =
        static_cast<int>(std::min<std::size_t>(kMostPast, std::distance(past_.begin(), end)));
    const auto bot = known > 0 ? std::prev(end, 1 + random.below(known))->second
                               : std::make_shared<const Weights>(newest);
    guest = std::make_shared<const Guest>(make_guest(guest->name, bot, config, *backend_));
  }
  return lineup;
}

}  // namespace boxilies
