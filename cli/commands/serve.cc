#include <fmt/format.h>

#include <cstdio>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/server.h"

namespace boxilies::cli {
namespace {

constexpr int kHighestPort = 65535;

std::string page_address(const std::string& host, int port) {
  // These stand for every address of the machine, and a browser can't open them.
  const std::string name = host == "0.0.0.0" || host == "::" ? "localhost" : host;
  const bool is_ipv6 = name.find(':') != std::string::npos;
  return fmt::format("http://{}:{}/", is_ipv6 ? "[" + name + "]" : name, port);
}

int run_serve(const Arguments& arguments) {
  const std::string host = arguments.text("--host").value_or("127.0.0.1");
  // An empty name would mean every address.
  if (host.empty()) throw InputError("--host needs a name or an address");
  const std::optional<int> port = arguments.whole_number("--port", 0, kHighestPort);
  const int simulations = arguments.whole_number("--simulations", 0, web::kMaxServedSimulations)
                              .value_or(kDefaultSimulations);
  const double seconds = arguments.number("--time-limit", 0.01, 600).value_or(kHintSeconds);
  const web::Catalogue catalogue({arguments.text("PLAYER"), arguments.text("--game"),
                                  arguments.text("--bot"), simulations, seconds});
  const web::Site site(catalogue, host);
  web::serve(site, host, port, [&](int bound) {
    fmt::print("Play at {} (Ctrl-C stops the server)\n", page_address(host, bound));
    flush_output();
    if (!web::is_loopback(host)) {
      fmt::print(stderr, "Anyone who can reach this machine's port {} can use the page.\n", bound);
    }
  });
  return kSuccess;
}

const bool kServeAdded = add_command(
    {"serve",
     "Play and design games in a browser",
     {{"PLAYER", "",
       "The first opponent: a level, another player, a bot file or a run folder (default: medium)"},
      kGameOption,
      {"--host", "HOST", "Where to listen; 0.0.0.0 lets other machines in (default: 127.0.0.1)"},
      {"--port", "N",
       fmt::format("0 takes any free port (default: {} if it is free)", web::kUsualPort)},
      kSimulationsOption,
      kBotOption,
      {"--time-limit", "SECONDS",
       fmt::format("What the solver may spend on one request (default: {})", kHintSeconds)}},
     run_serve});

}  // namespace
}  // namespace boxilies::cli
