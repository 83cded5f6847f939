#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "agents/engine/engine.h"

namespace boxilies {

// What boxilies.mjs may ask. A request names its game and its position, so there is nothing for
// JavaScript to free.
class JsCalls {
 public:
  explicit JsCalls(ShippedBot bot) : bot_(std::move(bot)) {}
  JsCalls(const JsCalls&) = delete;
  JsCalls& operator=(const JsCalls&) = delete;

  const ShippedBot& bot() const { return bot_; }
  nlohmann::json answer(std::string_view call, const nlohmann::json& request);

 private:
  Engine& engine_for(const std::string& rules);

  ShippedBot bot_;
  // Of the last request, since the next is most often for the same game.
  std::string rules_;
  std::optional<Engine> engine_;
};

}  // namespace boxilies
