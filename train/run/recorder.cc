#include "train/run/recorder.h"

#include <fmt/format.h>

#include <algorithm>

namespace boxilies {

Recorder::Recorder(RunFolder& folder, const RunState& state, const Backend& backend,
                   CancelCheck check_cancelled, int grading_threads)
    : folder_(folder),
      backend_(backend),
      check_cancelled_(std::move(check_cancelled)),
      grading_threads_(grading_threads),
      saved_iteration_(state.totals.iterations) {}

void Recorder::catch_up(const RunState& state) {
  if (state.is_graded() && folder_.awaits_strength(state.totals.iterations)) {
    folder_.add_strength(grade(state));
  }
}

void Recorder::record() {
  while (!entries_.empty()) {
    if (auto& [row, is_saved, state] = entries_.front(); state && state->is_graded()) {
      row.strength = grade(*state);
    }
    const Entry entry = std::move(entries_.front());
    entries_.pop_front();
    append(entry.row);
    if (entry.state && entry.is_saved) save(*entry.state);
  }
}

RunState Recorder::stop(RunState newest) {
  for (Entry& entry : std::exchange(entries_, {})) {
    append(entry.row);
    if (!entry.state || !entry.state->is_graded()) continue;
    newest = std::move(*entry.state);
    break;
  }
  if (saved_iteration_ != newest.totals.iterations || saved_iteration_ == 0) save(newest);
  return newest;
}

std::vector<std::string> Recorder::take_notes() {
  std::vector<std::string> notes = folder_.take_notes();
  if (!warning_.empty()) notes.push_back(std::exchange(warning_, ""));
  return notes;
}

Strength Recorder::grade(const RunState& state) {
  if (!monitor_) {
    monitor_.emplace(state.config.games, state.grading_effort, check_cancelled_, grading_threads_);
  }
  Strength strength = monitor_->measure(state.learner.weights, backend_, !state.is_milestone());
  compare_with_best(strength, state.is_finished());
  return strength;
}

// Warns when the bot first falls clearly behind its best checkpoint, and again at the end.
void Recorder::compare_with_best(const Strength& strength, bool is_last) {
  constexpr double kLeastFall = 0.02;
  const std::optional<RunFolder::Best> best = folder_.best_checkpoint();
  const Estimate now = strength.keeps_win_bare;
  if (!best || now.samples == 0) return;
  const bool is_behind = best->keeps_win > std::max(now.high, now.value + kLeastFall);
  const bool was_behind = std::exchange(is_behind_, is_behind);
  if (!is_behind || (was_behind && !is_last)) return;
  warning_ = fmt::format(
      "the bot has got worse: its bare network keeps the win {:.1f}% of the time, down from "
      "{:.1f}%. The best checkpoint is {}, which stays whole; --resume --from {} goes back to it",
      100 * now.value, 100 * best->keeps_win,
      folder_.checkpoints().path_of(best->iteration).string(), best->iteration);
}

void Recorder::append(const MetricsRow& row) {
  folder_.append(row);
  rows_.push_back(row);
}

void Recorder::save(const RunState& state) {
  folder_.save(state);
  saved_iteration_ = state.totals.iterations;
}

}  // namespace boxilies
