#include "agents/players/options.h"

#include <type_traits>

namespace boxilies {
namespace {

// A player has these two as options of its own, with other meanings.
bool is_plain_search_setting(std::string_view key) {
  return key != "simulations" && key != "temperature";
}

std::vector<PlayerOption> own_options() {
  return {
      {"simulations",
       PlayerOption::kWholeNumber,
       {0, kMaxSimulations},
       [](PlayerOptions& to, double value) { to.simulations = static_cast<int>(value); }},
      {"seconds",
       PlayerOption::kNumber,
       {1e-9, 1e6},
       [](PlayerOptions& to, double value) {
         to.seconds = value;
         if (!to.given.contains("simulations")) to.simulations = kEndlessSimulations;
       }},
      {"endgame",
       PlayerOption::kCellsOrAuto,
       {0, kMaxCells},
       [](PlayerOptions& to, double value) { to.endgame = static_cast<int>(value); }},
      {"temperature",
       PlayerOption::kNumber,
       {0, 100},
       [](PlayerOptions& to, double value) { to.temperature = static_cast<float>(value); }},
      {"threads",
       PlayerOption::kWholeNumber,
       {1, 1024},
       [](PlayerOptions& to, double value) { to.threads = static_cast<int>(value); }},
      // In MB. WebAssembly has addresses of 32 bits.
      {"memory",
       PlayerOption::kWholeNumber,
       {1, sizeof(std::size_t) > 4 ? 1 << 20 : 1536},
       [](PlayerOptions& to, double value) {
         to.memory_bytes = static_cast<std::size_t>(value) << 20;
       }},
  };
}

}  // namespace

const std::vector<PlayerOption>& player_options() {
  static const std::vector<PlayerOption> all = [] {
    std::vector<PlayerOption> options = own_options();
    const SearchSettings any;
    for_each_search_setting(any, [&]<typename Field>(const char* key, const Field& /*field*/,
                                                     const auto& allowed) {
      if (!is_plain_search_setting(key)) return;
      if constexpr (std::is_enum_v<Field>) {
        options.push_back({key,
                           PlayerOption::kWord,
                           {0, static_cast<double>(allowed.size() - 1)},
                           nullptr,
                           allowed});
      } else {
        options.push_back(
            {key, std::is_integral_v<Field> ? PlayerOption::kWholeNumber : PlayerOption::kNumber,
             allowed});
      }
    });
    return options;
  }();
  return all;
}

const PlayerOption& player_option(std::string_view key) {
  return *std::ranges::find(player_options(), key, &PlayerOption::key);
}

void PlayerOptions::set(const std::string& key, double value) {
  given[key] = value;
  if (const PlayerOption& option = player_option(key); !option.is_of_search()) {
    option.apply(*this, value);
  }
}

SearchSettings PlayerOptions::searching(SearchSettings usual) const {
  for_each_search_setting(
      usual, [&]<typename Field>(const char* key, Field& field, const auto& /*allowed*/) {
        if (is_plain_search_setting(key) && given.contains(key)) {
          field = static_cast<Field>(given.at(key));
        }
      });
  if (given.contains("noise_share") && usual.noise_share > 0) {
    usual.explores = true;
    usual.temperature = 0;
  }
  return usual;
}

}  // namespace boxilies
