#pragma once

#include <string>
#include <vector>

#include "evaluate/design/census.h"
#include "evaluate/design/suggestions.h"
#include "evaluate/design/verdict.h"

// Results as `design` prints them for people.
namespace boxilies {

// The verdict in a few words, and then in sentences.
std::string headline_of(const Verdict& verdict);
std::vector<std::string> summary_of(const Game& game, const Verdict& verdict);

// Each line ends in a newline.
std::string text_of(const Game& game, const Verdict& verdict);
std::string text_of(const Suggestions& suggestions);
std::string text_of(const Census& census);

}  // namespace boxilies
