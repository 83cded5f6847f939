#include "cli/program.h"

#include <csignal>
#include <cstdio>
#include <exception>
#include <map>
#include <new>
#include <utility>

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

int dispatch(const Words& arguments) {
  CLI::App app("Train, judge and ship a bot for Boxilies.", "boxilies");
  app.set_version_flag("--version", BOXILIES_VERSION);
  app.require_subcommand(0, 1);
  std::map<std::string, std::unique_ptr<Command>> made;
  for (const auto& [name, summary, make] : commands()) {
    made[name] = make(*app.add_subcommand(name, summary));
  }
  if (!arguments.empty()) check_command_name(arguments[0]);
  try {
    app.parse(Words(arguments.rbegin(), arguments.rend()));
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

int run_program(const Words& arguments, std::optional<ModelHost> host) {
  set_model_host(std::move(host), arguments);
  // Then a limit on file size is a failed write, and not a sudden end.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = dispatch(arguments);
    flush_output();
    return status;
  } catch (const InputError& error) {
    return report(error.what(), kBadInput);
  } catch (const std::bad_alloc&) {
    return report_failure("out of memory");
  } catch (const std::runtime_error& error) {
    return report_failure(error.what());
  }
}

int report_failure(const char* message) { return report(message, kFailure); }

}  // namespace boxilies::cli
