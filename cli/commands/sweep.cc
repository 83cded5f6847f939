#include "train/sweep/sweep.h"

#include <fmt/format.h>

#include <cstdio>

#include "cli/options.h"
#include "cli/training.h"

namespace boxilies::cli {
namespace {

Notice printer_to(std::FILE* stream) {
  return [=](const std::string& text) {
    std::fputs((printable(text) + "\n").c_str(), stream);
    std::fflush(stream);
  };
}

int run_sweep_command(const Arguments& arguments) {
  SweepRequest request = {train_request_of(arguments)};
  request.seeds = arguments.whole_number("--seeds", 1, kMostSweepRuns).value_or(request.seeds);
  for (const std::string& text : arguments.texts("--vary")) {
    request.variations.push_back(parse_variation(text));
  }
  catch_stop_signals();
  const SweepSummary summary = run_sweep(
      request,
      {print_note, printer_to(arguments.has("--json") ? stderr : stdout), check_stop_signals});
  release_stop_signals();
  print_result(
      arguments, json_of(summary),
      fmt::format("\n{}\nReport  {}\n{}", text_of(summary),
                  (*request.shared.out / kReportFileName).string(),
                  is_asked_to_stop() ? "Stopped and saved. The same command goes on.\n" : ""));
  return is_finished(summary) ? kSuccess : kFailure;
}

const bool kSweepAdded = add_command(
    {"sweep",
     "Train several settings with several seeds, and compare them",
     {kConfigOption,
      {"--vary", "KEY=A,B", "The values to try; may be repeated. The first are the baseline", false,
       true},
      {"--seeds", "N", fmt::format("Runs of each setting (default: {})", kDefaultSeeds)},
      {"--out", "DIR", "The sweep's folder. It goes on from what is there", true},
      kConfigGameOption,
      {"--seed", "N", "The first seed (default: 0)"},
      kCoresOption,
      kSetOption,
      kInitOption,
      {"--resume", "", "Accepted as for train; a sweep always resumes"},
      kJsonOption},
     run_sweep_command});

}  // namespace
}  // namespace boxilies::cli
