#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "cli/console.h"
#include "env/base/error.h"
#include "env/io/text.h"

namespace boxilies::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kFailure = 1;
inline constexpr int kBadInput = 2;

// A command's constructor binds options to its fields, and CLI11 fills them before run().
class Command {
 public:
  explicit Command(CLI::App& parser) : parser_(parser) {}
  virtual ~Command() = default;

  // Returns the exit status.
  virtual int run() = 0;

 protected:
  // By a function, since CLI11 takes an empty text for none where the field is optional.
  template <typename Field>
  CLI::Option* add_text(const std::string& name, const char* value, Field& field,
                        const std::string& help) {
    const auto set = [&field](const std::string& text) { field = text; };
    return parser_.add_option_function<std::string>(name, set, help)->type_name(value);
  }

  // The help shows the field's value as the default, unless it is optional or `help` names one.
  template <typename Field, typename Number>
  void add_number(const std::string& name, const char* value, Field& field, Number least,
                  Number most, std::string help) {
    if constexpr (std::is_arithmetic_v<Field>) {
      if (help.find("(default") == std::string::npos) help += fmt::format(" (default: {})", field);
    }
    parser_.add_option(name, field, std::move(help))
        ->type_name(value)
        ->transform(within(name, least, most));
  }

  void add_list(const std::string& name, const char* value, std::vector<std::string>& field,
                const std::string& help) {
    parser_.add_option(name, field, help)->type_name(value)->allow_extra_args(name[0] != '-');
  }

  void add_json() { parser_.add_flag("--json", json_, "Print one JSON object for each result"); }

  bool has(const std::string& option) const { return parser_.count(option) > 0; }

  // Throws InputError if one of `options` is given, since `mode` would ignore it.
  void refuse(const std::string& mode, std::initializer_list<const char*> options) const {
    for (const char* const option : options) {
      if (has(option)) throw InputError(fmt::format("{} doesn't go with {}", option, mode));
    }
  }

  // The one or the other, by --json.
  void print_result(const Json& json, const std::string& text) const {
    json_ ? print_json(json) : fmt::print("{}", text);
    flush_output();
  }

  CLI::App& parser_;
  bool json_ = false;

 private:
  // Numbers are read as in a config: CLI11 alone would take 010 for eight.
  template <typename Number>
  static CLI::Validator within(const std::string& name, Number least, Number most) {
    const auto check = [=](std::string& text) {
      constexpr bool kIsWhole = std::is_integral_v<Number>;
      const auto value = [&] {
        if constexpr (kIsWhole) return parse_whole_number(text);
        if constexpr (!kIsWhole) return parse_number(text);
      }();
      if (!value || *value < least || *value > most) {
        throw InputError(fmt::format("{} must be a {}number from {} to {}, not '{}'", name,
                                     kIsWhole ? "whole " : "", least, most, text));
      }
      text = fmt::to_string(*value);
      return std::string();
    };
    return {check, ""};
  }
};

struct CommandEntry {
  std::string name;
  std::string summary;
  std::function<std::unique_ptr<Command>(CLI::App&)> make;
};

inline std::vector<CommandEntry>& commands() {
  static std::vector<CommandEntry> all;
  return all;
}

// Each command's file adds it with `const bool kMoveAdded = add_command<MoveCommand>(...);`.
template <typename Derived>
bool add_command(const char* name, const char* summary) {
  commands().push_back(
      {name, summary, [](CLI::App& app) { return std::make_unique<Derived>(app); }});
  return true;
}

}  // namespace boxilies::cli
