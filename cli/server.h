#pragma once

#include <functional>
#include <optional>
#include <string>

#include "export/web/site.h"

namespace boxilies::web {

inline constexpr int kUsualPort = 8000;

// Serves until the process ends. Port 0 is any free one, and no port is the usual one if that is
// free. Throws InputError if it can't listen.
void serve(const Site& site, const std::string& host, std::optional<int> port,
           const std::function<void(int port)>& on_listening);

}  // namespace boxilies::web
