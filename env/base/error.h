#pragma once

#include <stdexcept>

namespace boxilies {

// Something that the user gave is wrong. The message names the cause; commands exit with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace boxilies
