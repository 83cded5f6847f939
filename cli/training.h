#pragma once

#include "cli/command.h"
#include "train/train.h"

// What the commands that train share.
namespace boxilies::cli {

inline const Option kConfigOption = {
    "CONFIG", "", "standard (the default), any-board, any-stones, four-by-four, smoke, or a file"};
inline const Option kConfigGameOption = {"--game", "GAME",
                                         "A preset or a game file (default: the config's)"};
inline const Option kCoresOption = {"--threads", "N", "How many cores to use (default: all)"};
inline const Option kSetOption = {"--set", "KEY=VALUE",
                                  "Change a setting of the config; may be repeated", false, true};
inline const Option kInitOption = {"--init", "BOT", "Start from this bot's weights"};

// From those, --out and --seed.
TrainRequest train_request_of(const Arguments& arguments);

// From now on the first Ctrl-C, kill or hangup only asks the work to save and stop.
void catch_stop_signals();
void release_stop_signals();
bool is_asked_to_stop();
// The CancelCheck for that.
void check_stop_signals();

}  // namespace boxilies::cli
