#include "cli/work.h"

#include <fmt/format.h>

#include "env/base/thread_pool.h"

namespace boxilies::cli {

Option seed_option() { return {"--seed", "N", "For everything drawn at random (default: 0)"}; }
Option threads_option() { return {"--threads", "N", "Threads to use (default: all cores)"}; }

ExecutionOptions execution_of(const Arguments& arguments) {
  return {arguments.seed(),
          arguments.whole_number("--threads", 1, kMaxThreads).value_or(available_cores())};
}

void refuse_options(const Arguments& arguments, const std::string& mode,
                    std::initializer_list<const char*> options) {
  for (const char* const option : options) {
    if (arguments.has(option)) throw InputError(fmt::format("{} doesn't go with {}", option, mode));
  }
}

void Reporter::report(const std::string& text) {
  if (since_last_.seconds() < 5) return;
  since_last_ = {};
  fmt::print(stderr, "{}\n", text);
}

void print_result(const Arguments& arguments, const Json& json, const std::string& text) {
  arguments.has("--json") ? print_json(json) : fmt::print("{}", text);
}

}  // namespace boxilies::cli
