#include <fmt/format.h>

#include <cstdio>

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

class ServeCommand : public GameCommand {
 public:
  explicit ServeCommand(CLI::App& parser) : GameCommand(parser) {
    add_text("PLAYER", "", player_,
             "The first opponent: a level, another player, a bot file or a run folder (default: "
             "medium)");
    add_game();
    add_text("--host", "HOST", host_,
             "Where to listen; 0.0.0.0 lets other machines in (default: 127.0.0.1)");
    add_number("--port", "N", port_, 0, kHighestPort,
               fmt::format("0 takes any free port (default: {} if it is free)", web::kUsualPort));
    add_player_options(web::kMaxServedSimulations);
    add_number("--time-limit", "SECONDS", seconds_, 0.01, 600.0,
               "What the solver may spend on one request");
  }

  int run() override {
    // An empty name would mean every address.
    if (host_.empty()) throw InputError("--host needs a name or an address");
    const web::Catalogue catalogue(
        {player_, game_name_, players_.bot, players_.simulations, seconds_});
    const web::Site site(catalogue, host_);
    web::serve(site, host_, port_, [&](int bound) {
      fmt::print("Play at {} (Ctrl-C stops the server)\n", page_address(host_, bound));
      flush_output();
      if (!web::is_loopback(host_)) {
        fmt::print(stderr, "Anyone who can reach this machine's port {} can use the page.\n",
                   bound);
      }
    });
    return kSuccess;
  }

 private:
  std::optional<std::string> player_;
  std::string host_ = "127.0.0.1";
  std::optional<int> port_;
  double seconds_ = kHintSeconds;
};

const bool kServeAdded = add_command<ServeCommand>("serve", "Play and design games in a browser");

}  // namespace
}  // namespace boxilies::cli
