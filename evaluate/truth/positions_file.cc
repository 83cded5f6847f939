#include "evaluate/truth/positions_file.h"

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "env/game/position_text.h"
#include "env/io/game_file.h"
#include "env/io/text.h"
#include "env/io/unicode.h"
#include "env/system/disk.h"

namespace boxilies {
namespace {

constexpr std::size_t kMostBytes = std::size_t{256} << 20;

class LineParser {
 public:
  explicit LineParser(const Games& games) : usual_(games.is_one() ? games[0] : nullptr) {}

  Line parse(std::string_view text) {
    if (!text.starts_with('{')) return position(usual_, text.substr(0, text.find('#')));
    const auto json = nlohmann::ordered_json::parse(text, nullptr, false);
    if (!json.contains("moves") || !json["moves"].is_string()) {
      throw InputError("a line that starts with { must be JSON, with the position as \"moves\"");
    }
    return position(json.contains("game") ? game_of(json["game"].dump()) : usual_,
                    json["moves"].get<std::string>());
  }

 private:
  static Line position(const std::shared_ptr<const Game>& game, std::string_view text) {
    if (!game) {
      throw InputError(
          "in a set of games a position needs its own: {\"game\": ..., \"moves\": ...}");
    }
    Line line = parse_unfinished_position(*game, text);
    line.game = game;
    return line;
  }

  const std::shared_ptr<const Game>& game_of(const std::string& json) {
    std::shared_ptr<const Game>& game = games_[json];
    if (!game) game = std::make_shared<const Game>(parse_game(json, "its game"));
    return game;
  }

  std::shared_ptr<const Game> usual_;
  std::map<std::string, std::shared_ptr<const Game>> games_;
};

}  // namespace

FilePositions read_positions(const std::filesystem::path& path, const Games& games,
                             const std::function<void(const Line&)>& check) {
  const std::string text = decode_text(read_file(path, kMostBytes), path);
  LineParser parser(games);
  FilePositions read;
  for (int number = 0; const std::string_view whole : split_lines(text)) {
    ++number;
    const std::string_view written = trimmed(whole);
    if (written.empty() || written.starts_with('#')) continue;
    try {
      Line line = parser.parse(written);
      check(line);
      read.lines.push_back(std::move(line));
      read.numbers.push_back(number);
    } catch (const InputError& error) {
      read.errors.emplace_back(error.cause, Place{path, number});
    }
  }
  if (read.lines.empty() && read.errors.empty()) throw InputError("it holds no position", {path});
  return read;
}

Games games_of_lines(const std::vector<Line>& lines) {
  GamesSpec spec;
  std::set<std::uint64_t> keys;
  for (const Line& line : lines) {
    if (keys.insert(line.game->key()).second) spec.list.push_back(line.game);
  }
  return spec.list.size() == 1 ? Games(spec.list[0]) : Games(std::move(spec));
}

}  // namespace boxilies
