#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "env/io/document.h"
#include "train/config/config.h"

// Training configs as YAML. The readers throw InputError with the file, the line and the cause.
namespace boxilies {

// The format of config.yaml, and with it of the run folder.
inline constexpr int kRunFormatVersion = 2;

// A document with one entry. `source` names it in messages.
Node single_setting(const std::string& key, const std::string& value, const std::string& source);
// The same from `key=value`.
Node parse_override(const std::string& assignment);

// Sets what the document gives, but for the game and for what is `auto`.
void apply_settings(const Node& document, TrainConfig& config);

// Later documents override earlier ones. A setting that none gives, or that is `auto`, follows
// recipe_for(); the network's shape follows `initial_shape` instead, if there is one. One that is
// idle keeps that default: see check_effects().
TrainConfig read_config(std::span<const Node> documents,
                        const std::optional<NetworkShape>& initial_shape = std::nullopt);

// Refuses an idle setting that was asked for, which one that has its value in any of `usual` is
// not. Nor does a preset ask. A config that format version 1 wrote may hold anything, so `notice`
// hears of that.
void check_effects(std::span<const Node> documents, std::span<const IdleSetting> idle,
                   std::span<const TrainConfig> usual, const Notice& notice);
// What read_config() gives for settings that are left out.
TrainConfig fitting_config(std::span<const Node> documents,
                           const std::optional<NetworkShape>& initial_shape = std::nullopt);

// From a config that may have only the game and the keys of self-play. Idle ones are refused.
SelfPlaySettings read_self_play_settings(const Node& document, bool explores);

// Throws the error again at the place of its setting that was given last, if any was given.
void refuse_at_setting(std::span<const Node> documents, const SettingError& error);

// Whether reading this config opens no file.
bool spells_out_its_games(const Node& document);

// Whether config_to_yaml() made this document, as opposed to a person.
bool is_run_config(const Node& document);
bool is_of_version_1(const Node& document);

// Every setting, with `auto` for the idle ones, so that it reads back the same whatever the
// defaults become.
std::string config_to_yaml(const TrainConfig& config);

struct SettingChange {
  std::string key;
  std::string before;
  std::string after;
};
std::vector<SettingChange> changes_between(const TrainConfig& before, const TrainConfig& after);

}  // namespace boxilies
