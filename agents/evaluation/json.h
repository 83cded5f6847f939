#pragma once

#include <nlohmann/json_fwd.hpp>

#include "agents/evaluation/checkpoints.h"
#include "agents/evaluation/grade.h"
#include "agents/evaluation/proof.h"
#include "agents/evaluation/ratings.h"

// Results as `eval --json` prints them. docs/evaluation.md lists the keys.
namespace boxilies {

// Null without samples.
nlohmann::ordered_json json_of(const Estimate& estimate);
nlohmann::ordered_json json_of(const Record& record);
nlohmann::ordered_json json_of(const Match& match);
nlohmann::ordered_json json_of(const Tournament& tournament);
nlohmann::ordered_json json_of(const Comparison& comparison);
nlohmann::ordered_json json_of(const Game& game, const Grade& grade);
nlohmann::ordered_json json_of(const Game& game, const Proof& proof);

}  // namespace boxilies
