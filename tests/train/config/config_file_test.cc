#include "train/config/config_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "env/io/game_file.h"
#include "env/io/presets.h"
#include "env/system/disk.h"
#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"
#include "train/config/recipe.h"

namespace boxilies {
namespace {

TrainConfig typed_config(const std::string& text, const std::vector<std::string>& overrides = {}) {
  std::vector<Node> documents = {parse_document(text, "mine.yaml")};
  for (const std::string& assignment : overrides) documents.push_back(parse_override(assignment));
  return read_config(documents);
}

TEST(ConfigFile, EveryPresetCanRunAndIsSavedAsItIs) {
  for (const std::string& name : preset_names(PresetKind::kTraining)) {
    const Node document = load_document(PresetKind::kTraining, name);
    const TrainConfig config = read_config({&document, 1});
    EXPECT_NO_THROW(check_config(config)) << name;
    EXPECT_EQ(typed_config(config_to_yaml(config)), config) << name;
  }
}

TEST(ConfigFile, ACopyOfAPresetTrainsAsThePresetDoes) {
  for (const std::string& name : preset_names(PresetKind::kTraining)) {
    const Node preset = load_config(name);
    EXPECT_EQ(typed_config(*preset.source_text), read_config({&preset, 1})) << name;
  }
}

TEST(ConfigFile, TheStandardRecipeShowsEverySetting) {
  const auto keys_of = [](const Node& document) {
    std::set<std::string> keys = {"format_version"};
    for (const Node& entry : document.items) keys.insert(entry.key);
    return keys;
  };
  EXPECT_EQ(keys_of(load_document(PresetKind::kTraining, "standard")),
            keys_of(parse_document(config_to_yaml(typed_config("")), "")));
}

TEST(ConfigFile, ARecipeGivesWayToTheOneThatSuitsAnotherGameOrNetwork) {
  for (const char* const change : {"game=five-by-five", "game=any", "architecture=conv"}) {
    const std::array documents = {load_config("standard"), parse_override(change)};
    EXPECT_EQ(read_config(documents), typed_config("", {change})) << change;
    EXPECT_EQ(read_config(documents).network, (NetworkShape{48, 4, "conv"})) << change;
  }
}

TEST(ConfigFile, ARunWhoseConfigHasNoValueWeightGoesOnWithTheOneThatItHad) {
  EXPECT_EQ(typed_config("game: any").value_weight, 3);
  EXPECT_EQ(typed_config("{format_version: 1, game: any, architecture: conv}").value_weight, 0.5F);
}

TEST(ConfigFile, ReadsTheSameHoweverItIsTyped) {
  const TrainConfig plain =
      typed_config("replay_size: 1000000\niterations: 10\nsearch: puct\nlearning_rate: 0.001\n");
  EXPECT_EQ(plain.replay_size, 1'000'000);
  EXPECT_EQ(plain.learning_rate, 0.001F);
  for (
      const char* const typed : {
          "\xEF\xBB\xBF# Zoë\r\nReplay_Size: 1e6 \r\nITERATIONS: 010\r\nsearch: PUCT  # x\r\n"
          "learning_rate: 1E-3",
          "---\nreplay_size: 1_000_000\niterations:\t'10'\nsearch: \"puct\"\nlearning_rate: .001\n",
          R"({"replay_size": 1.0e+6, "iterations": 10.0, "search": "puct", "learning_rate": 1e-3})",
      }) {
    EXPECT_EQ(typed_config(typed), plain) << typed;
  }
  EXPECT_EQ(typed_config("iterations: 5", {"Replay_Size = 1e6", "iterations=3", "iterations=010",
                                           "search=Puct", "learning_rate=1e-3"}),
            plain);
}

TEST(ConfigFile, KeysThatTheFirstReleaseLacksAreSavedOnlyWhenTheyMatter) {
  EXPECT_EQ(config_to_yaml(typed_config("architecture: MLP\noptimism: 0")),
            config_to_yaml(typed_config("seed: 0")));
  const TrainConfig optimistic = typed_config("optimism: 1.5");
  EXPECT_EQ(optimistic.self_play.search.optimism, 1.5F);
  EXPECT_EQ(typed_config(config_to_yaml(optimistic)), optimistic);
  EXPECT_THAT(refusal_of([] { typed_config("architecture: tree"); }), testing::HasSubstr("mlp"));
}

TEST(ConfigFile, AutoTakesBackASetting) {
  EXPECT_EQ(typed_config("threads: 3\nwidth: 16", {"threads=auto", "width=Auto"}),
            typed_config(""));
}

TEST(ConfigFile, AFaultIsRefusedWithItsPlaceAndCause) {
  const std::pair<const char*, const char*> faults[] = {
      {"seed: 1\nlearning_rat: 1",
       "mine.yaml:2: unknown key 'learning_rat'; did you mean 'learning_rate'?"},
      {"width: 8\nWidth: 9", "mine.yaml:2: the key 'width' is repeated"},
      {"learning_rate: 0,5", "mine.yaml:1: 'learning_rate' must be a number"},
      {"learning_rate: .nan", "mine.yaml:1: 'learning_rate' must be a number"},
      {"iterations: 1.000", "write a thousand as 1000"},
      {"iterations: 2.5", "mine.yaml:1: 'iterations' must be a whole number"},
      {"\nlayers: -1", "mine.yaml:2: 'layers' must be a whole number from 0"},
      {"width:\nlayers: 2", "mine.yaml:1: 'width' must be a whole number"},
      {"search: gumble", "did you mean 'gumbel'?"},
      {"game: rnig", "mine.yaml:1: 'rnig': no such file or game preset; did you mean 'ring'?"},
      {"game:\n  rotation: sideways", "mine.yaml:2: 'rotation' must be one of"},
      {"board: 3x3", "mine.yaml:1: unknown key 'board'; it belongs in a game file"},
      {"- 1", "mine.yaml:1: this must be keys with values"},
  };
  for (const auto& [text, message] : faults) {
    EXPECT_THAT(refusal_of([&] { typed_config(text); }), testing::HasSubstr(message));
  }
  EXPECT_THAT(refusal_of([] { typed_config("width: 0", {"width=8"}); }),
              testing::StartsWith("mine.yaml:1"));
  EXPECT_THAT(refusal_of([] { parse_override("width"); }), testing::HasSubstr("key=value"));
}

TEST(ConfigFile, AGameFileIsLookedForBesideTheConfig) {
  const TemporaryFolder folder;
  write_file(folder / "pièce.yaml", "board: 2x2");
  write_file(folder / "train.yaml", "game: pièce.yaml");
  const Node document = load_document(PresetKind::kTraining, folder / "train.yaml");
  EXPECT_EQ(read_config({&document, 1}).games, parse_game("board: 2x2", ""));
}

TEST(ConfigFile, AutomaticPrecisionIsTheQuickerOneOnTheDevice) {
  EXPECT_EQ(precision_on(Device::kCuda, Precision::kAuto), Precision::kBfloat16);
  EXPECT_EQ(precision_on(Device::kCuda, Precision::kFloat32), Precision::kFloat32);
  EXPECT_EQ(precision_on(Device::kCpu, Precision::kAuto), Precision::kFloat32);
  EXPECT_EQ(precision_on(Device::kCpu, Precision::kBfloat16), Precision::kBfloat16);
}

}  // namespace
}  // namespace boxilies
