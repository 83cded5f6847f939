#include <csignal>
#include <cstdio>
#include <exception>
#include <map>
#include <new>

#include "cli/command.h"
#include "env/base/error.h"
#include "env/io/text.h"

namespace boxilies::cli {
namespace {

void check_command_name(const std::string& name) {
  std::vector<std::string> names;
  for (const CommandEntry& command : commands()) names.push_back(command.name);
  if (name.starts_with('-') || std::ranges::count(names, name) > 0) return;
  const std::optional<std::string> nearest = nearest_word(name, names);
  throw InputError("'" + name + "' is not a command; " +
                   (nearest ? "did you mean '" + *nearest + "'?" : "--help lists them"));
}

int dispatch(int argc, char** argv) {
  CLI::App app("Train, judge and ship a bot for Boxilies.", "boxilies");
  app.set_version_flag("--version", BOXILIES_VERSION);
  app.require_subcommand(0, 1);
  std::map<std::string, std::unique_ptr<Command>> made;
  for (const auto& [name, summary, make] : commands()) {
    made[name] = make(*app.add_subcommand(name, summary));
  }
  if (argc > 1) check_command_name(argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + " (see --help)");
  }

  for (const CLI::App* const chosen : app.get_subcommands()) return made[chosen->get_name()]->run();
  std::fputs(app.help().c_str(), stderr);
  return kBadInput;
}

int report(const char* message, int status) {
  const std::string text = std::string("error: ") + message;
  for (const std::string_view line : split_lines(text)) {
    std::fprintf(stderr, "%s\n", printable(line).c_str());
  }
  return status;
}

}  // namespace
}  // namespace boxilies::cli

int main(int argc, char** argv) {
  namespace cli = boxilies::cli;
  // Then a limit on file size is a failed write, and not a sudden end.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = cli::dispatch(argc, argv);
    cli::flush_output();
    return status;
  } catch (const boxilies::InputError& error) {
    return cli::report(error.what(), cli::kBadInput);
  } catch (const std::bad_alloc&) {
    return cli::report("out of memory", cli::kFailure);
  } catch (const std::exception& error) {
    return cli::report(error.what(), cli::kFailure);
  }
}
