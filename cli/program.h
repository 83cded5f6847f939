#pragma once

#include <optional>

#include "cli/models.h"

namespace boxilies::cli {

// Runs a command, and returns its exit status. What a model's code throws is left to the caller.
int run_program(const Words& arguments, std::optional<ModelHost> host);
int report_failure(const char* message);

}  // namespace boxilies::cli
