#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "agents/io/bot_file.h"
#include "tests/support/refusal.h"
#include "tests/train/run/toy_run.h"
#include "train/run/memory.h"

namespace boxilies {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Opening : public testing::Test {
 protected:
  // The message, once it is checked that nothing on disk has changed.
  std::string refusal(const TrainRequest& request) const {
    const auto before = files_in(folder / ".");
    const bool was_there = std::filesystem::exists(run);
    std::string message = refusal_of([&] { train(request); });
    EXPECT_EQ(files_in(folder / "."), before);
    EXPECT_EQ(std::filesystem::exists(run), was_there);
    return message;
  }

  TemporaryFolder folder;
  std::filesystem::path run = folder / "run";
};

TEST_F(Opening, RepeatingACommandNeverOverwritesTheRun) {
  train(toy_run(run));
  EXPECT_THAT(refusal(toy_run(run)), AllOf(HasSubstr("never overwritten"), HasSubstr("--resume")));
}

TEST_F(Opening, AConfigThatAPersonWroteIsNotTakenForARun) {
  std::filesystem::create_directory(run);
  write_file(run / "config.yaml", "iterations: 5  # mine\n");
  EXPECT_THAT(refusal(toy_run(run)), HasSubstr("already holds config.yaml"));
  EXPECT_THAT(refusal(toy_resume(run)), HasSubstr("was not written by a run"));
}

TEST_F(Opening, ResumingNothingIsRefusedUnlessAConfigSaysWhatToStart) {
  EXPECT_THAT(refusal(toy_resume(run)), HasSubstr("no run to resume"));
  TrainRequest request = toy_run(run);
  request.resume = true;
  request.config = "standard";
  EXPECT_THAT(train_with_notices(request), HasSubstr("starts here"));
  EXPECT_EQ(outcome_of(run), uninterrupted());
}

TEST_F(Opening, ASecondTrainerIsKeptOutUntilTheFirstHasEnded) {
  std::vector<std::string> refusals;
  train(toy_run(run), {.started = [&](auto&...) {
          refusals = {refusal(toy_run(run)), refusal(toy_resume(run))};
        }});
  EXPECT_THAT(refusals, AllOf(testing::SizeIs(2), testing::Each(HasSubstr("another trainer"))));
  EXPECT_THAT(train_with_notices(toy_resume(run)), HasSubstr("this run is finished"));
}

TEST_F(Opening, AFinishedRunCanBeExtended) {
  const TrainResult first = train(toy_run(run));
  EXPECT_THAT(refusal(toy_resume(run, "iterations: 11")), HasSubstr("has already done 12"));
  EXPECT_THAT(refusal(toy_resume(run, "reuse: 7")), HasSubstr("changing reuse"));
  EXPECT_EQ(train(toy_resume(run, "threads: 1")).learner.weights, first.learner.weights);

  const TrainResult second = train(toy_resume(run, "iterations: 16"));
  EXPECT_EQ(second.totals.games, 16 * 16);
  EXPECT_NE(second.learner.weights, first.learner.weights);
  History rows = outcome_of(run).rows;
  EXPECT_EQ(rows.size(), 16);
  rows.resize(12);
  EXPECT_EQ(rows, uninterrupted().rows);
}

TEST_F(Opening, WhatMakesARunCannotChange) {
  train_until(toy_run(run), 4);
  for (const std::string change : {"seed: 5", "width: 32", "layers: 2", "game: ring"}) {
    EXPECT_THAT(refusal(toy_resume(run, change)),
                HasSubstr(change.substr(0, change.find(':')) + " can't change"));
  }
  TrainRequest request = toy_resume(run);
  request.init = run;
  EXPECT_THAT(refusal(request), HasSubstr("--init can't change"));
}

TEST_F(Opening, AnyOtherChangeIsNamedAndAppliedAndKept) {
  train_until(toy_run(folder / "begun"), 4);
  for (const std::string change :
       {"learning_rate: 0.5", "batch_size: 8", "reuse: 7", "replay_size: 40", "simulations: 6",
        "search: puct", "games_per_iteration: 9", "random_openings: 0"}) {
    std::filesystem::remove_all(run);
    std::filesystem::copy(folder / "begun", run, std::filesystem::copy_options::recursive);
    EXPECT_THAT(train_with_notices(toy_resume(run, change)),
                HasSubstr(change.substr(0, change.find(':')) + " changes from"));
    EXPECT_NE(outcome_of(run).bot_checksum, uninterrupted().bot_checksum) << change;
    EXPECT_THAT(bytes_of(run / "config.yaml"), HasSubstr(change + "\n"));
  }
}

TEST_F(Opening, AnEditOfTheRunsConfigIsAppliedAndItsCommentsStay) {
  train(toy_run(run));
  std::string config = bytes_of(run / "config.yaml");
  config.replace(config.find("iterations: 12"), 14, "iterations: 14  # two more");
  write_file(run / "config.yaml", config);
  EXPECT_EQ(train(toy_resume(run)).totals.iterations, 14);
  EXPECT_EQ(bytes_of(run / "config.yaml"), config);
}

TEST_F(Opening, ARunOfANewerReleaseIsRefusedAndNotTakenForDamaged) {
  train(toy_run(run));
  const std::string config = bytes_of(run / "config.yaml");
  write_file(run / "config.yaml", "format_version: 99\nnovelty: 1\n");
  EXPECT_THAT(refusal(toy_resume(run)), HasSubstr("a newer release"));

  write_file(run / "config.yaml", config);
  const std::string bytes = bytes_of(run / "checkpoints/000012.safetensors");
  TensorFile newer = parse_tensor_file(bytes);
  newer.metadata["format_version"] = "99";
  write_file(run / "checkpoints/000012.safetensors", serialize(newer));
  EXPECT_THAT(refusal(toy_resume(run)), AllOf(HasSubstr("000012"), HasSubstr("a newer release")));
}

TEST_F(Opening, SettingsThatDoNotGoTogetherAreRefusedWhereTheyWereGiven) {
  EXPECT_THAT(refusal(toy_run(run, "seed: 1\nreplay_size: 3")),
              HasSubstr("more:2: batch_size (16) is larger than replay_size (3)"));
  EXPECT_THAT(refusal(toy_run(run, "{batch_size: 5000, replay_size: 5000}")),
              HasSubstr("more:1: nothing would be learned"));
}

TEST(Memory, TheRefusalGivesTheEstimateAndWhatToLower) {
  const auto refusal_in_8_gb = [](const std::string& yaml) {
    const Node document = parse_document(yaml, "");
    return refusal_of([&] { check_memory(read_config({&document, 1}), KernelBackend(), 8e9); });
  };
  EXPECT_EQ(refusal_in_8_gb("threads: 64"), "(accepted)");
  EXPECT_THAT(refusal_in_8_gb("replay_size: 1e8"),
              testing::ContainsRegex("needs up to [0-9.]+ GB .* 8.0 GB .* lower replay_size"));
  EXPECT_THAT(refusal_in_8_gb("{simulations: 1e6, threads: 8}"), HasSubstr("lower simulations"));
  EXPECT_THAT(refusal_in_8_gb("{batch_size: 1e6, width: 1024}"), HasSubstr("lower batch_size"));
}

}  // namespace
}  // namespace boxilies
