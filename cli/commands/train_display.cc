#include "cli/commands/train_display.h"

#include <fmt/format.h>

#include <cstdio>
#include <functional>
#include <utility>

#include "agents/io/bot_file.h"
#include "cli/console.h"
#include "env/io/text.h"
#include "evaluate/report/json.h"
#include "evaluate/report/text.h"
#include "train/run/files.h"
#include "train/run/monitor.h"

namespace boxilies::cli {
namespace {

// A folder that is called `-a` must not be taken for an option.
std::string folder_word(const std::filesystem::path& folder) {
  const std::string name = folder.string();
  return shell_word(name.starts_with('-') ? "./" + name : name);
}

// `code` has the options that name any.
std::string resume_command(const std::filesystem::path& folder, const std::string& code) {
  return fmt::format("{} train --resume --out {}{}", program_name(), folder_word(folder), code);
}

std::string ending_text(const TrainResult& result) {
  const Totals& totals = result.totals;
  const std::string ending =
      result.ending == TrainEnding::kFinished
          ? fmt::format("Trained on {} games in {}.", totals.games, duration_text(totals.seconds))
          : fmt::format(
                "{} after iteration {} of {}, and saved.",
                result.ending == TrainEnding::kStopped ? "Stopped" : "Reached the time limit",
                totals.iterations, result.config.iterations);
  return fmt::format("\n{}\n  Bot     {}\n  Report  {}", ending,
                     (result.folder / kBotFileName).string(),
                     (result.folder / kReportFileName).string());
}

std::string matches_text(const std::vector<BaselineMatch>& matches) {
  std::string text =
      fmt::format("\nWins-draws-losses with {} simulations a move:\n  {:<14}{:<15}{}",
                  kBaselineSimulations, "against", "moving first", "moving second");
  for (const auto& [opponent, match] : matches) {
    text += fmt::format("\n  {:<14}{:<15}{}", opponent, record_text(match.by_seat[0]),
                        record_text(match.by_seat[1]));
  }
  return text;
}

std::string next_step_text(const TrainResult& result, const NamedCode& code) {
  if (result.ending != TrainEnding::kFinished) {
    return "\nTo go on:\n  " + resume_command(result.folder, code.options);
  }
  if (code.model) {
    return fmt::format(
        "\nNext, play it, or check it against the truth:\n  {0} play {1}\n  {0} eval {1}",
        program_name(), folder_word(result.folder.string() + ",model=" + *code.model));
  }
  return fmt::format(
      "\nNext, ask for a move, play it in a browser, or check it against the truth:\n"
      "  {0} move {1}\n  {0} serve {1}\n  {0} eval {1}",
      program_name(), folder_word(result.folder));
}

Json summary_json(const TrainResult& result, const std::vector<BaselineMatch>& matches) {
  Json json = {{"out", result.folder.string()},
               {"bot", (result.folder / kBotFileName).string()},
               {"finished", result.ending == TrainEnding::kFinished},
               {"iterations", result.totals.iterations},
               {"games", result.totals.games},
               {"seconds", result.totals.seconds},
               {"baselines", Json::object()}};
  for (const auto& [opponent, match] : matches) {
    json["baselines"][opponent] = {{"first", json_of(match.by_seat[0])},
                                   {"second", json_of(match.by_seat[1])}};
  }
  return json;
}

// A reader that has gone away is no reason to end a run, so errors are left for main() to find.
Progress::Screen screen_of(std::FILE* stream) {
  return {[stream](const std::string& text) {
            std::fputs(text.c_str(), stream);
            std::fflush(stream);
          },
          columns_of_terminal(::fileno(stream))};
}

}  // namespace

TrainDisplay::TrainDisplay(bool json, NamedCode code)
    : json_(json), code_(std::move(code)), progress_(screen_of(json ? stderr : stdout)) {}

TrainObserver TrainDisplay::observer() {
  return {.notice =
              [this](const std::string& text) {
                progress_.clear_bar();
                std::fputs(("note: " + text + "\n").c_str(), stderr);
              },
          .started =
              [this](const std::filesystem::path& folder, const TrainConfig& config,
                     const Totals& totals) {
                folder_ = folder;
                progress_.start(folder, config, totals);
              },
          .progress = std::bind_front(&Progress::show, &progress_)};
}

void TrainDisplay::summarise(const TrainResult& result, bool in_a_hurry) {
  progress_.clear_bar();
  if (!json_) progress_.print_line(ending_text(result));
  std::vector<BaselineMatch> matches;
  if (!in_a_hurry) {
    matches = play_baselines(result.learner.weights, *result.backend, thread_count(result.config));
  }
  if (json_) {
    print_json(summary_json(result, matches));
    return;
  }
  if (!matches.empty()) progress_.print_line(matches_text(matches));
  progress_.print_line(next_step_text(result, code_));
}

std::string TrainDisplay::advice_after_failure() const {
  return folder_.empty()
             ? ""
             : ". Once that is put right, go on with: " + resume_command(folder_, code_.options);
}

}  // namespace boxilies::cli
