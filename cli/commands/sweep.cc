#include "train/sweep/sweep.h"

#include <fmt/format.h>

#include <cstdio>

#include "cli/models.h"
#include "cli/training.h"

namespace boxilies::cli {
namespace {

Notice printer_to(std::FILE* stream) {
  return [=](const std::string& text) {
    std::fputs((printable(text) + "\n").c_str(), stream);
    std::fflush(stream);
  };
}

class SweepCommand : public TrainingCommand {
 public:
  explicit SweepCommand(CLI::App& parser) : TrainingCommand(parser) {
    add_list("--vary", "KEY=A,B", variations_,
             "The values to try; may be repeated. The first are the baseline");
    add_number("--seeds", "N", seeds_, 1, kMostSweepRuns, "Runs of each setting");
    add_text("--out", "DIR", request_.out, "The sweep's folder. It goes on from what is there")
        ->required();
    add_settings("The first seed (default: 0)");
    parser.add_flag("--resume")->description("Accepted as for train; a sweep always resumes");
    add_json();
  }

  int run() override {
    SweepRequest request = {.shared = train_request(), .seeds = seeds_};
    request.model_named = [](const std::string& model) { return model_host().trained(model); };
    for (const std::string& text : variations_) {
      request.variations.push_back(parse_variation(text));
    }
    catch_stop_signals();
    const SweepSummary summary =
        run_sweep(request, {print_note, printer_to(json_ ? stderr : stdout), check_stop_signals});
    release_stop_signals();
    print_result(
        json_of(summary),
        fmt::format("\n{}\nReport  {}\n{}", text_of(summary),
                    (*request.shared.out / kReportFileName).string(),
                    is_asked_to_stop() ? "Stopped and saved. The same command goes on.\n" : ""));
    return is_finished(summary) ? kSuccess : kFailure;
  }

 private:
  std::vector<std::string> variations_;
  int seeds_ = kDefaultSeeds;
};

const bool kSweepAdded = add_command<SweepCommand>(
    "sweep", "Train several settings with several seeds, and compare them");

}  // namespace
}  // namespace boxilies::cli
