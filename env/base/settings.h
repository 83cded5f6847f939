#pragma once

#include <string>
#include <utility>
#include <vector>

#include "env/base/error.h"

namespace boxilies {

// What a setting may be: a number in a range, or one of some words.
struct Range {
  double least;
  double most;
};
using Words = std::vector<std::string>;

// Settings that don't go together, or that ask for more than the machine has.
class SettingError : public InputError {
 public:
  SettingError(const std::string& what_is_wrong, Words keys_at_fault)
      : InputError(what_is_wrong), keys(std::move(keys_at_fault)) {}

  Words keys;
};

// A setting that has no effect beside the others, with the reason.
struct IdleSetting {
  std::string key;
  std::string cause;
};

}  // namespace boxilies
