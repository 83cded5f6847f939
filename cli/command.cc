#include "cli/command.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <system_error>

#include "env/base/error.h"
#include "env/io/text.h"

namespace boxilies::cli {
namespace {

template <typename Number>
Number within(const std::string& name, const std::string& given, std::optional<Number> value,
              Number least, Number most) {
  if (value && *value >= least && *value <= most) return *value;
  throw InputError(fmt::format("{} must be a {}number from {} to {}, not '{}'", name,
                               std::is_integral_v<Number> ? "whole " : "", least, most, given));
}

}  // namespace

std::optional<std::string> Arguments::text(const std::string& name) const {
  return has(name) ? std::optional(texts(name).back()) : std::nullopt;
}

std::optional<int> Arguments::whole_number(const std::string& name, int least, int most) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  return static_cast<int>(
      within<std::int64_t>(name, *given, parse_whole_number(*given), least, most));
}

std::optional<double> Arguments::number(const std::string& name, double least, double most) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  return within(name, *given, parse_number(*given), least, most);
}

std::optional<std::int64_t> Arguments::large_number(const std::string& name,
                                                    std::int64_t most) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  return within<std::int64_t>(name, *given, parse_whole_number(*given), 0, most);
}

std::uint64_t Arguments::seed() const {
  return large_number("--seed", std::numeric_limits<std::int64_t>::max()).value_or(0);
}

std::vector<Command>& commands() {
  static std::vector<Command> all;
  return all;
}

bool add_command(Command command) {
  commands().push_back(std::move(command));
  return true;
}

void flush_output() {
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "the output can't be written");
  }
  if (std::ferror(stdout) != 0) throw std::runtime_error("the output can't be written");
}

std::string program_name() {
  const char* const script = std::getenv("BOXILIES_COMMAND");
  return script != nullptr ? shell_word(script) : "boxilies";
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+./:@=,").find(letter) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  return "'" + replaced(text, {{"'", "'\\''"}}) + "'";
}

}  // namespace boxilies::cli
