#pragma once

#include "agents/io/bot_file.h"

namespace boxilies {

// In a run's folder, beside kBotFileName. docs/training.md says what each holds.
inline constexpr const char* kConfigFileName = "config.yaml";
inline constexpr const char* kInitialBotFileName = "initial.safetensors";
inline constexpr const char* kCheckpointFolderName = "checkpoints";
inline constexpr const char* kMetricsFileName = "metrics.jsonl";
inline constexpr const char* kReportFileName = "report.html";
inline constexpr const char* kEventsFileName = "events.out.tfevents.boxilies";

}  // namespace boxilies
