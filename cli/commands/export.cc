#include "export/export.h"

#include <fmt/format.h>

#include <csignal>

#include "agents/io/bot_file.h"
#include "agents/io/spec.h"
#include "cli/command.h"
#include "cli/options.h"
#include "env/base/error.h"
#include "env/io/game_file.h"
#include "export/web/single_file.h"

namespace boxilies::cli {
namespace {

// An export takes a moment, so a signal to stop waits until it is whole.
class SignalsHeld {
 public:
  SignalsHeld() {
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

ShippedBot bot_to_export(const Arguments& arguments) {
  const PlayerSpec spec = parse_player(*arguments.text("BOT"));
  if (spec.kind != PlayerKind::kBot) {
    throw InputError(
        fmt::format("{} is not a bot; export master, a bot file or a run folder. Every export to c "
                    "or js plays the levels easy, medium and hard",
                    in_quotes(spec.name)));
  }

  ShippedBot bot = {.weights = load_bot(spec.name), .options = spec.options};
  bot.game =
      arguments.has("--game") ? load_game(*arguments.text("--game")).spec() : bot.weights.game;
  return bot;
}

std::string next_steps(ExportFormat format, const std::filesystem::path& out) {
  switch (format) {
    case ExportFormat::kOnnx:
    case ExportFormat::kOnnxFloat:
      return fmt::format(", and test vectors in {}.\n", test_vectors_beside(out).string());
    case ExportFormat::kC:
      return fmt::format(
          ". To build it and see its opening move:\n"
          "  cmake -S {0} -B {1} && cmake --build {1}\n  echo | {2} {3}\n",
          shell_word(out), shell_word(out / "build"), shell_word(out / "build" / "example"),
          kDefaultSimulations);
    case ExportFormat::kWeb:
      return ". Open it in a browser, or send it to somebody: it needs no server.\n";
    case ExportFormat::kJs:
      break;
  }
  return fmt::format(". To see it play:\n  node {}\n", shell_word(out / "example.mjs"));
}

int run_export(const Arguments& arguments) {
  const Node word = {
      .kind = Node::Kind::kText, .key = "--format", .scalar = *arguments.text("--format")};
  const int chosen = word.one_of(export_formats());
  const auto format = static_cast<ExportFormat>(chosen);
  const std::string out = *arguments.text("--out");
  // The page also takes a level.
  if (const SignalsHeld held; format == ExportFormat::kWeb) {
    web::export_page(*arguments.text("BOT"), arguments.text("--game"), out);
  } else {
    export_bot(bot_to_export(arguments), format, out);
  }
  Json result = {{"format", export_formats()[chosen]}, {"out", out}};
  if (is_onnx(format)) result["test_vectors"] = test_vectors_beside(out).string();
  print_result(arguments, result, "Wrote " + out + next_steps(format, out));
  return kSuccess;
}

const bool kExportAdded =
    add_command({"export",
                 "Write a bot as a web page, a JavaScript module, a C library or an ONNX model",
                 {{"BOT", "", "master, a bot file or a run folder", true},
                  {"--format", "web|js|c|onnx|onnx-float",
                   "web: the game in one offline page. js, c: the whole bot, with rules, search "
                   "and levels. onnx: the network, with int8 and bool inputs, or with float ones",
                   true},
                  {"--out", "PATH", "The folder (js, c) or the file (web, onnx) to write", true},
                  {"--game", "GAME", "Another game that the bot can play (default: its own)"},
                  kJsonOption},
                 run_export});

}  // namespace
}  // namespace boxilies::cli
