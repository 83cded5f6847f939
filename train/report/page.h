#pragma once

#include <string>

#include "train/report/history.h"

namespace boxilies {

// One HTML file with no scripts that asks for nothing else. `name` and `settings` stay text.
std::string report_page(const std::string& name, const History& history,
                        const std::string& settings);

}  // namespace boxilies
