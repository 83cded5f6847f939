#pragma once

#include <string>
#include <vector>

#include "evaluate/grades/grade.h"
#include "evaluate/grades/review.h"
#include "evaluate/matches/ratings.h"
#include "evaluate/matches/record_reader.h"
#include "evaluate/proofs/proof.h"

// Results as `eval` and `review` print them for people. Each line ends in a newline.
namespace boxilies {

inline constexpr const char* kIntervalNote = "Ranges are 95% confidence intervals.\n";

std::string text_of(const Tournament& tournament);
std::string text_of(const Comparison& comparison);
std::string text_of(const JointGrade& grade);
std::string text_of(const Game& game, const Grade& grade);
// Of the user's own positions.
std::string text_of(const Game& game, const TestResult& given);
std::string text_of(const Game& game, const GameRecord& record, const Line& line,
                    const std::vector<Review>& reviews);
std::string text_of(const Game& game, const Proof& proof);

// "97.5% (96.1-98.4)", or "-" without samples.
std::string percent_text(const Estimate& share);
// "0.25 ±0.03", or "-" without samples.
std::string mean_text(const Estimate& mean);
// "+0.25 (+0.22 to +0.28)", or "-" without samples.
std::string margin_range_text(const Estimate& margin);
// Wins-draws-losses.
std::string record_text(const Record& record);
// "wins by 3", "draws" or "loses by 1".
std::string result_text(int margin);
// In columns, of which the first `labels` are set to the left and the others to the right.
std::string table_text(const std::vector<std::vector<std::string>>& rows, std::size_t labels = 1);

}  // namespace boxilies
