#include "export/export.h"

#include <fmt/format.h>

#include <csignal>

#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "cli/command.h"
#include "cli/models.h"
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

class ExportCommand : public Command {
 public:
  explicit ExportCommand(CLI::App& parser) : Command(parser) {
    add_text("BOT", "", bot_,
             "master, a bot file or a run folder; for ONNX also RUN,model=FILE.py:NAME")
        ->required();
    add_text("--format", "web|js|c|onnx|onnx-float", format_,
             "web: the game in one offline page. js, c: the whole bot, with rules, search and "
             "levels. onnx: the network, with int8 and bool inputs, or with float ones")
        ->required();
    add_text("--out", "PATH", out_, "The folder (js, c) or the file (web, onnx) to write")
        ->required();
    add_text("--game", "GAME", game_name_, "Another game that the bot can play (default: its own)");
    add_json();
  }

  int run() override {
    const Node word = {.kind = Node::Kind::kText, .key = "--format", .scalar = format_};
    const int chosen = word.one_of(export_formats());
    const auto format = static_cast<ExportFormat>(chosen);
    if (names_code(bot_) && is_onnx(format)) {
      export_own_model(format);
    } else if (const SignalsHeld held; format == ExportFormat::kWeb) {
      // The page also takes a level.
      web::export_page(bot_, game_name_, out_);
    } else {
      export_bot(bot_to_export(), format, out_);
    }
    Json result = {{"format", export_formats()[chosen]}, {"out", out_}};
    if (is_onnx(format)) result["test_vectors"] = test_vectors_beside(out_).string();
    print_result(result, "Wrote " + out_ + next_steps(format, out_));
    return kSuccess;
  }

 private:
  void export_own_model(ExportFormat format) const {
    refuse("a model of your own, which is for the games of its run", {"--game"});
    const ShippedBot bot = bot_to_export();
    if (!bot.options.given.empty()) {
      throw InputError("an ONNX model has no search, so it takes no options");
    }
    model_host().export_onnx(parse_player(bot_).model, bot.weights,
                             format == ExportFormat::kOnnxFloat, out_);
  }

  ShippedBot bot_to_export() const {
    const PlayerSpec spec = parse_player(bot_);
    if (spec.kind != PlayerKind::kBot) {
      throw InputError(fmt::format(
          "{} is not a bot; export master, a bot file or a run folder. Every export to c "
          "or js plays every level",
          in_quotes(spec.name)));
    }

    ShippedBot bot = {.weights = load_bot(spec.name), .options = spec.options};
    if (!spec.model.empty()) design_of(bot.weights);
    bot.game = game_name_ ? load_game(*game_name_).spec() : bot.weights.game;
    return bot;
  }

  std::string bot_;
  std::string format_;
  std::string out_;
  std::optional<std::string> game_name_;
};

const bool kExportAdded = add_command<ExportCommand>(
    "export", "Write a bot as a web page, a JavaScript module, a C library or an ONNX model");

}  // namespace
}  // namespace boxilies::cli
