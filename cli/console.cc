#include "cli/console.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "env/base/cancel.h"
#include "env/base/error.h"
#include "env/io/text.h"

namespace boxilies::cli {
namespace {

const Stopwatch kSinceStart;
std::atomic<double> last_report = 0;
std::atomic<double> stage_done = 1;

template <typename Text>
void report_after(double quiet_seconds, const Text& text) {
  const double now = kSinceStart.seconds();
  if (double last = last_report;
      now > last + quiet_seconds && last_report.compare_exchange_strong(last, now)) {
    std::fputs((printable(text()) + "\n").c_str(), stderr);
  }
}

}  // namespace

void print_json(const Json& value) {
  fmt::print("{}\n", value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void flush_output() {
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "the output can't be written");
  }
  if (std::ferror(stdout) != 0) throw std::runtime_error("the output can't be written");
}

void print_note(const std::string& text) {
  std::fputs(("note: " + printable(text) + "\n").c_str(), stderr);
}

void report_progress(const std::string& text) {
  report_after(5, [&] { return text; });
}

void show_life() {
  report_after(7, [] {
    const std::string stage =
        stage_done < 1 ? fmt::format("; {:.0f}% of this stage is done", 100 * stage_done) : "";
    return fmt::format("Working for {:.0f} s{}", kSinceStart.seconds(), stage);
  });
}

void note_share(double share) { stage_done = share; }

std::string program_name() {
  const char* const script = std::getenv("BOXILIES_COMMAND");
  return script != nullptr ? shell_word(script) : "boxilies";
}

}  // namespace boxilies::cli
