#pragma once

#include <initializer_list>
#include <string>

#include "agents/evaluation/execution.h"
#include "cli/command.h"
#include "cli/positions.h"

// What `eval` and `design` share.
namespace boxilies::cli {

Option seed_option();
Option threads_option();
ExecutionOptions execution_of(const Arguments& arguments);

// Throws InputError if one of `options` is given, since `mode` would ignore it.
void refuse_options(const Arguments& arguments, const std::string& mode,
                    std::initializer_list<const char*> options);

// Tells standard error how long work is going, every few seconds.
class Reporter {
 public:
  void report(const std::string& text);

 private:
  Stopwatch since_last_;
};

// The one or the other, by --json.
void print_result(const Arguments& arguments, const Json& json, const std::string& text);

}  // namespace boxilies::cli
