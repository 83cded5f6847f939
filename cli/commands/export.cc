#include "agents/export/export.h"

#include <fmt/format.h>

#include <csignal>

#include "agents/network/bot_file.h"
#include "cli/command.h"
#include "cli/options.h"
#include "env/base/error.h"
#include "env/base/text.h"
#include "env/io/game_file.h"

namespace boxilies::cli {
namespace {

// An export takes a moment, so a signal to stop waits until it is whole. A limit on file size is
// then a failed write too, and not a sudden end.
class SignalsHeld {
 public:
  SignalsHeld() {
    std::signal(SIGXFSZ, SIG_IGN);
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&held, signal);
    ::pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  ~SignalsHeld() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;

 private:
  sigset_t before_{};
};

int run_export(const Arguments& arguments) {
  const std::string format = lower_case(*arguments.text("--format"));
  if (format != "onnx" && format != "c") {
    throw InputError("--format must be onnx or c, not " + in_quotes(format));
  }
  const std::string out = *arguments.text("--out");
  const Weights weights = load_bot(*arguments.text("BOT"));
  const Game game =
      arguments.has("--game") ? load_game(*arguments.text("--game")) : Game(weights.game);

  Json result = {{"format", format}, {"out", out}};
  std::string text;
  if (const SignalsHeld held; format == "c") {
    export_c(weights, game, out);
    text = fmt::format(
        "Wrote {0}. To build it and see its opening move:\n"
        "  cmake -S {1} -B {2} && cmake --build {2}\n  echo | {3} {4}\n",
        out, shell_word(out), shell_word(std::filesystem::path(out) / "build"),
        shell_word(std::filesystem::path(out) / "build" / "example"), kDefaultSimulations);
  } else {
    const std::string vectors = export_onnx(weights, game, out);
    result["test_vectors"] = vectors;
    text = fmt::format("Wrote {}, and test vectors in {}.\n", out, vectors);
  }
  print_result(arguments, result, text);
  return kSuccess;
}

const bool kExportAdded = add_command(
    {"export",
     "Write a bot as a C library or an ONNX model",
     {{"BOT", "", "A bot file or a run folder", true},
      {"--format", "onnx|c", "onnx: the network. c: the whole bot, with rules and search", true},
      {"--out", "PATH", "The file (onnx) or the folder (c) to write", true},
      {"--game", "GAME", "Another game that the bot can play (default: its own)"},
      kJsonOption},
     run_export});

}  // namespace
}  // namespace boxilies::cli
