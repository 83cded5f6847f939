#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <thread>

#include "agents/io/bot_file.h"
#include "tests/support/refusal.h"
#include "tests/train/run/toy_run.h"
#include "train/run/checkpoint_series.h"

namespace boxilies {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

class Resume : public testing::Test {
 protected:
  std::filesystem::path checkpoint(int age) const {
    const CheckpointSeries series(run);
    return series.path_of(series.iterations().at(age));
  }

  TemporaryFolder folder;
  std::filesystem::path run = folder / "run";
};

TEST_F(Resume, RunsInOneProcessAgreeOnAnyThreadsAndAnotherSeedDiffers) {
  train(toy_run(run, "threads: 3"));
  EXPECT_EQ(outcome_of(run), uninterrupted());
  EXPECT_EQ(uninterrupted().rows.size(), 12);
  EXPECT_GT(uninterrupted().rows.back().at("steps"), 12);
  train(toy_run(folder / "other", "seed: 1"));
  EXPECT_NE(outcome_of(folder / "other").bot_checksum, uninterrupted().bot_checksum);
}

TEST_F(Resume, AStopAfterEveryIterationChangesNothing) {
  EXPECT_EQ(train_until(toy_run(run), 0).totals.iterations, 0);
  for (int done = 0; done < 12;) done = train_until(toy_resume(run), done + 1).totals.iterations;
  EXPECT_EQ(train(toy_resume(run)).ending, TrainEnding::kFinished);
  EXPECT_EQ(outcome_of(run), uninterrupted());
}

TEST_F(Resume, AStopOnAnyThreadInTheMiddleOfAnIterationChangesNothing) {
  Random random(1);
  TrainRequest request = toy_run(run);
  int stops = 0;
  for (bool finished = false; !finished; request = toy_resume(run), ++stops) {
    // The allowance grows, so that the run gets through its longest stretch in the end.
    std::atomic<int> checks = random.below(50) + 10 * stops;
    finished = train(request, {.check_cancelled =
                                   [&] {
                                     if (--checks < 0) throw Cancelled();
                                   }})
                   .ending == TrainEnding::kFinished;
  }
  EXPECT_GT(stops, 3);
  EXPECT_EQ(outcome_of(run), uninterrupted());
}

TEST_F(Resume, AStopWhileManyThreadsRunAheadOfTheGradingChangesNothing) {
  const char* const longer = "{iterations: 90, checkpoints: 3, threads: 1}";
  const Outcome whole = outcome_of(train(toy_run(folder / "whole", longer)).folder);
  train_until(toy_run(run, longer), 0);
  Random random(2);
  int stops = 0;
  for (bool finished = false; !finished; ++stops) {
    std::atomic<int> checks = random.below(1000) + 100 * stops;
    const auto check = [&] {
      if (--checks < 0) throw Cancelled();
    };
    finished = train(toy_resume(run, "threads: 16"), {.check_cancelled = check}).ending ==
               TrainEnding::kFinished;
  }
  EXPECT_GT(stops, 3);
  EXPECT_EQ(outcome_of(run), whole);
}

TEST_F(Resume, ATimeLimitSavesAndCanBeLifted) {
  EXPECT_EQ(train(toy_run(run, "time_limit: 1e-6")).ending, TrainEnding::kTimeLimit);
  train(toy_resume(run, "time_limit: 0"));
  EXPECT_EQ(outcome_of(run), uninterrupted());
}

TEST_F(Resume, AKillBeforeTheFirstCheckpointLeavesEnough) {
  struct Killed {};
  EXPECT_THROW(train(toy_run(run), {.progress = [](const MetricsRow&) { throw Killed(); }}),
               Killed);
  EXPECT_THAT(names_in(run), ElementsAre("config.yaml", kEventsFileName, "metrics.jsonl"));
  train(toy_resume(run));
  EXPECT_EQ(outcome_of(run), uninterrupted());
}

TEST_F(Resume, AKillBeforeTheConfigIsWrittenLeavesTheCommandRepeatable) {
  TrainRequest request = toy_run(run);
  request.init = train(toy_run(folder / "teacher")).folder;
  std::filesystem::create_directory(run);
  save_bot(run / "initial.safetensors", load_bot(folder / "teacher"));
  EXPECT_THAT(refusal_of([&] { train(toy_run(run)); }), HasSubstr("another initial.safetensors"));
  EXPECT_EQ(train(request).ending, TrainEnding::kFinished);
}

TEST_F(Resume, TornRowsAndDraftsAreClearedAway) {
  train_until(toy_run(run), 4);
  std::ofstream(run / "metrics.jsonl", std::ios::app)
      << R"({"iteration": 11, "seconds": 1})" << '\n'
      << R"({"iteration": 12, "sec)";
  for (const char* const name : {"checkpoints/000007.safetensors", "bot.safetensors"}) {
    std::ofstream(run / (name + std::string(".unfinished"))) << "half";
  }
  for (const std::filesystem::path& drafts :
       {run / ".boxilies.unfinished", run / "checkpoints/.boxilies.unfinished"}) {
    std::filesystem::create_directory(drafts);
    write_file(drafts / "000007.safetensors", "half");
  }
  train(toy_resume(run));
  EXPECT_EQ(outcome_of(run), uninterrupted());
  EXPECT_EQ(std::ranges::count(bytes_of(run / "metrics.jsonl"), '\n'), 12);
  EXPECT_THAT(names_in(run), testing::Not(Contains(HasSubstr(".unfinished"))));
}

TEST_F(Resume, AFullDiskIsReportedWhicheverFileMeetsIt) {
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const auto usual_handler = std::signal(SIGXFSZ, SIG_IGN);
  // A resume writes the first two at once, and the checkpoint is the largest.
  for (const std::string name : {"bot.safetensors", "report.html", "checkpoints/"}) {
    std::filesystem::remove_all(run);
    const int stopped = train_until(toy_run(run), 4).totals.iterations;
    if (name == "report.html") {
      write_file(run / "config.yaml", bytes_of(run / "config.yaml") + std::string(100'000, '#'));
    }
    const auto size_of = [&](const std::filesystem::path& file) {
      return std::filesystem::file_size(run / file);
    };
    const rlimit limit = {name == "checkpoints/"
                              ? size_of(CheckpointSeries(run).path_of(stopped)) * 3 / 4
                              : size_of("bot.safetensors") - (name == "bot.safetensors" ? 1 : 0),
                          usual.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_THAT([&] { train(toy_resume(run)); },
                ThrowsMessage<std::system_error>(AllOf(HasSubstr(name), HasSubstr("too large"))));
    ::setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_NO_THROW(load_bot(run));
    train(toy_resume(run));
    EXPECT_EQ(outcome_of(run), uninterrupted()) << name;
  }
  std::signal(SIGXFSZ, usual_handler);
}

TEST_F(Resume, ARowThatOnlyPartlyFitsOnTheDiskIsTakenBack) {
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const auto usual_handler = std::signal(SIGXFSZ, SIG_IGN);
  const auto leave_ten_bytes = [&](const MetricsRow&) {
    const rlimit tight = {std::filesystem::file_size(run / "metrics.jsonl") + 10, usual.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &tight);
  };
  EXPECT_THROW(train(toy_run(run), {.progress = leave_ten_bytes}), std::system_error);
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, usual_handler);
  EXPECT_THAT(bytes_of(run / "metrics.jsonl"), testing::EndsWith("}\n"));
}

TEST_F(Resume, ADamagedCheckpointIsNamedAndKeptAndTheOneBeforeIsUsed) {
  train(toy_run(run));
  const std::filesystem::path newest = checkpoint(0);
  const std::string sound = bytes_of(newest);
  std::string flipped = sound;
  flipped[flipped.size() - 9] ^= 1;
  for (const std::string& damaged :
       {std::string(), sound.substr(0, sound.size() / 2), flipped, std::string(sound.size(), 0)}) {
    write_file(newest, damaged);
    EXPECT_THAT(train_with_notices(toy_resume(run)),
                AllOf(HasSubstr(newest.string() + " is damaged"), HasSubstr("from iteration 9")));
    EXPECT_EQ(outcome_of(run), uninterrupted());
    EXPECT_THAT(files_in(run), Contains(Pair(testing::EndsWith(".damaged"), damaged)));
  }
  // No file that is set aside takes the place of an earlier one.
  EXPECT_THAT(names_in(run), Contains(testing::EndsWith(".damaged")).Times(4));
  EXPECT_EQ(bytes_of(newest.string() + ".damaged"), "");
}

TEST_F(Resume, TheBotAndTheRowsOfADamagedCheckpointAreSetAside) {
  for (const char* const checkpoints : {"checkpoints: 1", "checkpoints: 4"}) {
    std::filesystem::remove_all(run);
    train(toy_run(run, checkpoints));
    const auto before = files_in(run);
    std::filesystem::resize_file(checkpoint(0), std::filesystem::file_size(checkpoint(0)) / 2);
    const std::string notices = train_with_notices(toy_resume(run, "time_limit: 1e-6"));
    for (const std::string name : {"bot.safetensors", "metrics.jsonl"}) {
      EXPECT_THAT(notices, HasSubstr(name + ".aside"));
      EXPECT_EQ(bytes_of(run / (name + ".aside")), before.at(name));
    }
  }
}

TEST_F(Resume, WhatTheRunDidNotWriteIsSetAside) {
  train_until(toy_run(run), 4);
  save_bot(run / "bot.safetensors", initial_weights(Game(), {8, 1}, 5));
  std::ofstream(run / "config.yaml", std::ios::app) << "# my note\n";
  std::ofstream(run / "metrics.jsonl", std::ios::app) << "my note\n";
  const auto before = files_in(run);
  const std::string notices = train_with_notices(toy_resume(run, "threads: 1"));
  for (const std::string name : {"bot.safetensors", "config.yaml", "metrics.jsonl"}) {
    EXPECT_THAT(notices, HasSubstr(name + ".aside"));
    EXPECT_EQ(bytes_of(run / (name + ".aside")), before.at(name));
  }
  EXPECT_EQ(outcome_of(run), uninterrupted());
}

TEST_F(Resume, ItGoesBackToAnyWholeCheckpointWithItsSettings) {
  train(toy_run(run));
  const Weights extended =
      train(toy_resume(run, "{iterations: 13, learning_rate: 0.5}")).learner.weights;
  TrainRequest request = toy_resume(run);
  request.from = 5;
  const auto before = files_in(run);
  EXPECT_THAT(refusal_of([&] { train(request); }), HasSubstr("the whole ones are [13, 12"));
  EXPECT_EQ(files_in(run), before);
  request.from = 12;
  EXPECT_EQ(train(request).config.iterations, 12);
  EXPECT_EQ(outcome_of(run), uninterrupted());
  EXPECT_EQ(load_bot(run / "checkpoints/000013.safetensors.aside"), extended);
}

TEST_F(Resume, AnOnlyCheckpointThatIsDamagedMeansStartingAgain) {
  train_until(toy_run(run), 1);
  write_file(checkpoint(0), "");
  struct Killed {};
  EXPECT_THROW(train(toy_resume(run), {.progress = [](auto&) { throw Killed(); }}), Killed);
  train(toy_resume(run));
  EXPECT_EQ(outcome_of(run), uninterrupted());
}

TEST_F(Resume, WithNoSoundCheckpointTheRunIsLeftAsItIs) {
  train(toy_run(run));
  const CheckpointSeries series(run);
  for (const int iteration : series.iterations()) write_file(series.path_of(iteration), "");
  const auto before = files_in(run);
  EXPECT_THAT(refusal_of([&] { train(toy_resume(run)); }),
              AllOf(HasSubstr("000012.safetensors is damaged"), HasSubstr("--init")));
  EXPECT_EQ(files_in(run), before);
}

TEST_F(Resume, AMissingOrEmptyConfigComesBackFromTheCheckpoint) {
  train_until(toy_run(run), 2);
  const std::string config = bytes_of(run / "config.yaml");
  std::filesystem::remove(run / "config.yaml");
  train_until(toy_resume(run), 6);
  EXPECT_EQ(bytes_of(run / "config.yaml"), config);
  write_file(run / "config.yaml", "");
  train(toy_resume(run));
  EXPECT_EQ(bytes_of(run / "config.yaml"), config);
  EXPECT_EQ(outcome_of(run), uninterrupted());
}

TEST_F(Resume, TheNewestTwoCheckpointsAndTheBestStayWholeAndOlderMilestonesKeepTheirBot) {
  EXPECT_EQ(train_until(toy_run(run), 3).totals.iterations, 4);
  train(toy_resume(run));
  EXPECT_THAT(names_in(run / "checkpoints"),
              ElementsAre("000003.safetensors", "000006.safetensors", "000009.safetensors",
                          "000012.safetensors"));
  History grades = outcome_of(run).rows;
  std::erase_if(grades, [](const HistoryRow& row) { return !row.contains("elo"); });
  std::ranges::reverse(grades);
  const auto best =
      std::ranges::max_element(grades, {},
                               [](const HistoryRow& row) {
                                 return std::pair(row.at("keeps_win_bare"), row.at("elo"));
                               }) -
      grades.begin();
  for (int age = 0; age < 4; ++age) {
    EXPECT_EQ(is_whole_checkpoint(parse_tensor_file(bytes_of(checkpoint(age)))),
              age < 2 || age == best);
    EXPECT_EQ(load_bot(checkpoint(age)) == load_bot(run), age == 0);
  }
}

TEST_F(Resume, ARunThatDivergesStopsAndKeepsItsLastGoodCheckpoint) {
  const Weights good = train_until(toy_run(run), 4).learner.weights;
  TrainRequest request = toy_resume(run);
  request.backend = std::make_shared<ToyBackend>(NAN);
  EXPECT_THAT([&] { train(request); }, ThrowsMessage<std::runtime_error>(HasSubstr("diverged")));
  EXPECT_EQ(load_bot(run), good);
  train(toy_resume(run));
  EXPECT_EQ(outcome_of(run), uninterrupted());
}

TEST_F(Resume, OneThreadMeansTheCallers) {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int> elsewhere = 0;
  train(toy_run(run, "threads: 1"),
        {.check_cancelled = [&] { elsewhere += std::this_thread::get_id() == caller ? 0 : 1; }});
  EXPECT_EQ(elsewhere, 0);
}

}  // namespace
}  // namespace boxilies
