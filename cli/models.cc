#include "cli/models.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>
#include <vector>

#include "agents/io/names.h"

namespace boxilies::cli {
namespace {

std::optional<ModelHost> the_host;
Words the_arguments;

[[noreturn]] void start_again_in_python() {
  Words command = {python_program(), "-P", "-m", "boxilies._command"};
  command.insert(command.end(), the_arguments.begin(), the_arguments.end());
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  ::execvp(words[0], words.data());
  throw std::system_error(
      errno, std::generic_category(),
      "a model of your own needs Python, and " + command[0] + " can't be started");
}

}  // namespace

void set_model_host(std::optional<ModelHost> host, const Words& arguments) {
  the_host = std::move(host);
  the_arguments = arguments;
  if (the_host) return;
  set_model_players([](const PlayerSpec&, const Games&, const Weights&) -> PlayerFactory {
    start_again_in_python();
  });
}

const ModelHost& model_host() {
  if (!the_host) start_again_in_python();
  return *the_host;
}

std::string python_program() {
  const char* const named = std::getenv("BOXILIES_PYTHON");
  return named != nullptr ? named : BOXILIES_PYTHON;
}

}  // namespace boxilies::cli
