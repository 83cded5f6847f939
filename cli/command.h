#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// How a command describes itself. Only main.cc includes CLI11, which is slow to compile.
namespace boxilies::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kFailure = 1;
inline constexpr int kBadInput = 2;

struct Option {
  std::string name;   // "--game", or "PLAYER" for a positional one.
  std::string value;  // What stands for the value in the help; empty for a flag or a positional.
  std::string help;
  bool required = false;
  bool repeats = false;
};

// What the user gave, by option name. The readers throw InputError.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, std::vector<std::string>> values)
      : values_(std::move(values)) {}

  bool has(const std::string& name) const { return !texts(name).empty(); }
  const std::vector<std::string>& texts(const std::string& name) const { return values_.at(name); }
  std::optional<std::string> text(const std::string& name) const;
  std::optional<int> whole_number(const std::string& name, int least, int most) const;
  std::optional<std::int64_t> large_number(const std::string& name, std::int64_t most) const;
  std::optional<double> number(const std::string& name, double least, double most) const;
  // --seed, or 0.
  std::uint64_t seed() const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  int (*run)(const Arguments&);  // Returns the exit status.
};

std::vector<Command>& commands();

// Each command's file adds it with `const bool kMoveAdded = add_command({...});`.
bool add_command(Command command);

// Throws std::runtime_error if anything could not be written to standard output.
void flush_output();

// How the user started the program, for suggesting commands.
std::string program_name();

// `text` as one word of a shell command.
std::string shell_word(const std::string& text);

}  // namespace boxilies::cli
