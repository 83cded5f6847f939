#include "agents/io/outside_program.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <system_error>
#include <utility>

#include "env/game/notation.h"
#include "env/game/position_text.h"
#include "env/io/game_file.h"
#include "env/io/text.h"
#include "env/system/process.h"

namespace boxilies {
namespace {

constexpr std::size_t kLongestAnswer = 1 << 16;
constexpr std::size_t kKeptErrorBytes = 2000;
constexpr double kSecondsToExit = 0.5;

// One run of the program. Its methods throw InputError with the cause.
class ProgramProcess {
 public:
  // The guard leads the program's process group, and kills all of it when its input closes. That
  // also happens if this process is killed, when no destructor would run.
  ProgramProcess(const std::vector<std::string>& command, const Game& game)
      : guard_({{"/bin/sh", "-c", "read -r _; kill -9 0"},
                {lifeline_.reading.number(), STDERR_FILENO, STDERR_FILENO}}),
        program_({command,
                  {input_.reading.number(), output_.writing.number(), errors_.writing.number()},
                  {fmt::format("{}={}", kGameVariable, game_to_json(game.spec()))},
                  guard_.id()}) {
    // The reading end of its input stays open here, so that no write raises SIGPIPE.
    output_.writing.reset();
    errors_.writing.reset();
    for (const Descriptor* const end : {&input_.writing, &output_.reading, &errors_.reading}) {
      ::fcntl(end->number(), F_SETFL, O_NONBLOCK);
    }
  }
  ~ProgramProcess() {
    if (is_inherited()) return;
    input_.writing.reset();
    program_.wait(kSecondsToExit);
    ::kill(-guard_.id(), SIGKILL);
  }

  // After a fork it stays the parent's.
  bool is_inherited() const { return ::getpid() != parent_; }

  std::string ask(const std::string& line, ProgramLimits limits,
                  const CancelCheck& check_cancelled) {
    take_output();
    refuse_extra_output();
    // A line is far shorter than PIPE_BUF, so it is written whole or not at all.
    if (::write(input_.writing.number(), line.data(), line.size()) < 0) {
      throw InputError("it doesn't read its input");
    }
    await_line(limits, check_cancelled);
    has_started_ = true;
    const std::size_t end = said_.find('\n');
    const std::string answer(trimmed(said_.substr(0, end)));
    said_.erase(0, end + 1);
    refuse_extra_output();
    return answer;
  }

  // The last line on its standard error.
  std::string last_complaint() const {
    const std::vector<std::string_view> lines = split_lines(trimmed(complaints_));
    return lines.empty() ? "" : std::string(lines.back());
  }

 private:
  static void append_ready(Descriptor& from, std::string& to) {
    std::array<char, kLongestAnswer> block;
    const ssize_t got = ::read(from.number(), block.data(), block.size());
    if (got > 0) to.append(block.data(), got);
    if (got == 0) from.reset();
  }

  void take_output() {
    append_ready(output_.reading, said_);
    append_ready(errors_.reading, complaints_);
    complaints_.erase(0, complaints_.size() - std::min(complaints_.size(), kKeptErrorBytes));
  }

  void refuse_extra_output() {
    if (!trimmed(said_).empty()) {
      throw InputError(
          "it floods its output: it wrote more than one line for a position, such as " +
          in_quotes(split_lines(trimmed(said_)).front()));
    }
    said_.clear();
  }

  bool has_unread_input() const {
    pollfd end = {input_.reading.number(), POLLIN};
    return ::poll(&end, 1, 0) > 0;
  }

  // It has started once it reads its first position, and only then does that move's time begin.
  void check_time(Stopwatch& stopwatch, ProgramLimits limits) {
    if (!has_started_ && !has_unread_input()) {
      has_started_ = true;
      stopwatch = {};
    }
    const double seconds =
        has_started_ ? limits.move_seconds : std::max(limits.start_seconds, limits.move_seconds);
    if (stopwatch.seconds() <= seconds) return;
    throw InputError(fmt::format(
        "it timed out, with {} in {} s. It must flush each line; ',seconds=S' after the command "
        "allows more time",
        has_started_ ? "no answer" : "its first position still unread", seconds));
  }

  void await_line(ProgramLimits limits, const CancelCheck& check_cancelled) {
    for (Stopwatch stopwatch;;) {
      check_cancelled();
      std::array<pollfd, 2> ends = {pollfd{output_.reading.number(), POLLIN},
                                    pollfd{errors_.reading.number(), POLLIN}};
      ::poll(ends.data(), ends.size(), 20);
      const bool has_ended = output_.reading.number() < 0 || program_.wait(0);
      take_output();
      if (said_.find('\n') != std::string::npos) return;
      if (said_.size() > kLongestAnswer) {
        throw InputError(
            fmt::format("it floods its output: over {} bytes without a line end", kLongestAnswer));
      }
      if (has_ended) throw InputError(ending());
      check_time(stopwatch, limits);
    }
  }

  std::string ending() {
    const std::optional<int> status = program_.wait(kSecondsToExit);
    take_output();
    if (!status) return "it closed its output";
    if (WIFSIGNALED(*status)) return fmt::format("it exited on signal {}", WTERMSIG(*status));
    return fmt::format("it exited with status {}", WEXITSTATUS(*status));
  }

  pid_t parent_ = ::getpid();
  bool has_started_ = false;
  Pipe lifeline_;
  Pipe input_;
  Pipe output_;
  Pipe errors_;
  Process guard_;
  Process program_;
  std::string said_;
  std::string complaints_;
};

Choice read_answer(const Game& game, const State& state, const std::string& answer) {
  const auto json = nlohmann::json::parse(answer, nullptr, false);
  const auto& move = json.contains("move") ? json["move"] : json;
  Choice choice;
  try {
    choice.move = parse_move(game, state, move.is_string() ? move.get<std::string>() : answer);
  } catch (const InputError& error) {
    throw InputError("it played an illegal move, " + error.cause);
  }
  const auto has_number = [&](const char* key) {
    return json.contains(key) && json[key].is_number();
  };
  if (has_number("value") && has_number("margin")) choice.value = {json["value"], json["margin"]};
  return choice;
}

class ProgramPlayer final : public OneByOnePlayer {
 public:
  ProgramPlayer(Game game, std::string command, std::vector<std::string> words,
                ProgramLimits limits, CancelCheck check_cancelled)
      : game_(std::move(game)),
        command_(std::move(command)),
        words_(std::move(words)),
        limits_(limits),
        check_cancelled_(std::move(check_cancelled)) {}
  int largest_batch() const override { return 1; }

 private:
  Choice decide(const Line& line, Random& /*random*/) override {
    // A run that any exception interrupts may still answer, so it is not asked again.
    std::unique_ptr<ProgramProcess> process = std::move(process_);
    if (std::exchange(deal_, line.state.deal) != line.state.deal) process.reset();
    if (process && process->is_inherited()) process.reset();
    try {
      const Game dealt = game_.dealt(deal_);
      if (!process) process = std::make_unique<ProgramProcess>(words_, dealt);
      const Choice choice =
          read_answer(game_, line.state,
                      process->ask(format_position(dealt, line) + "\n", limits_, check_cancelled_));
      process_ = std::move(process);
      return choice;
    } catch (const InputError& error) {
      fail(line, error.what(), process ? process->last_complaint() : "");
    } catch (const std::system_error& error) {
      fail(line, error.what(), "");
    }
  }

  [[noreturn]] void fail(const Line& line, const std::string& cause, std::string complaint) const {
    complaint = printable(complaint);
    throw ProgramError(
        fmt::format("at {}--moves \"{}\": {}{}", line.state.ply == 0 ? "the start, " : "",
                    format_position(game_, line), cause,
                    complaint.empty() ? "" : ". Its last error output: " + complaint),
        {"engine:" + command_});
  }

  Game game_;
  std::string command_;
  std::vector<std::string> words_;
  ProgramLimits limits_;
  CancelCheck check_cancelled_;
  std::unique_ptr<ProgramProcess> process_;
  std::uint32_t deal_ = 0;
};

}  // namespace

PlayerFactory program_player(const Game& game, const std::string& command, ProgramLimits limits,
                             const CancelCheck& check_cancelled) {
  std::error_code unreadable;
  try {
    const std::vector<std::string> words = std::filesystem::is_regular_file(command, unreadable)
                                               ? std::vector{command}
                                               : split_command(command);
    return factory_of<ProgramPlayer>(game, command, words, limits, check_cancelled);
  } catch (const InputError& error) {
    throw InputError(error.cause, {"engine:" + command});
  }
}

}  // namespace boxilies
