#pragma once

#include <nlohmann/json_fwd.hpp>

#include "evaluate/design/census.h"
#include "evaluate/design/suggestions.h"
#include "evaluate/design/verdict.h"
#include "evaluate/grades/grade.h"
#include "evaluate/grades/review.h"
#include "evaluate/matches/ratings.h"
#include "evaluate/matches/record_reader.h"
#include "evaluate/proofs/proof.h"

// Results as `eval`, `review` and `design` print them with --json. docs/reference.md lists the
// keys.
namespace boxilies {

// Null without samples.
nlohmann::ordered_json json_of(const Estimate& estimate);
nlohmann::ordered_json json_of(const Record& record);
nlohmann::ordered_json json_of(const Match& match);
nlohmann::ordered_json json_of(const Tournament& tournament);
nlohmann::ordered_json json_of(const Comparison& comparison);
nlohmann::ordered_json json_of(const JointGrade& grade);
nlohmann::ordered_json json_of(const Game& game, const Grade& grade);
// Of the user's own positions.
nlohmann::ordered_json json_of(const Game& game, const TestResult& given);
// A list with one object for each graded position.
nlohmann::ordered_json rows_of(const Game& game, const Grade& grade);
nlohmann::ordered_json rows_of(const Game& game, const TestResult& result,
                               const char* source = "given");
nlohmann::ordered_json json_of(const Game& game, const GameRecord& record, const Line& line,
                               const std::vector<Review>& reviews);
nlohmann::ordered_json json_of(const Game& game, const Proof& proof);
nlohmann::ordered_json json_of(const Game& game, const Verdict& verdict);
nlohmann::ordered_json json_of(const Suggestions& suggestions);
nlohmann::ordered_json json_of(const Census& census);

}  // namespace boxilies
