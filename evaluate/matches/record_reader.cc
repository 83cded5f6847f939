#include "evaluate/matches/record_reader.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>
#include <system_error>

#include "env/io/game_file.h"
#include "env/io/unicode.h"
#include "env/system/disk.h"

namespace boxilies {
namespace {

// A list of records may stand on one line.
constexpr std::size_t kLongestRecordsLine = std::size_t{1} << 30;

// Printing or copying a value recurses, so a deep one is refused first.
void check_depth(const nlohmann::json& json, std::size_t depth = 0) {
  if (depth > kMaxDocumentDepth) throw InputError("this record is nested too deeply");
  if (!json.is_structured()) return;
  for (const auto& item : json) check_depth(item, depth + 1);
}

std::string moves_in(const nlohmann::json& moves) {
  if (moves.is_string()) return moves;
  if (!moves.is_array()) throw InputError("a record needs `moves`, such as \"4@b2 1@a1\"");
  std::string text;
  for (const auto& move : moves) {
    text += (move.is_string() ? move.get<std::string>() : move.dump()) + " ";
  }
  return text;
}

// The input as UTF-8, decoded one line at a time.
class DecodedLines final : public std::streambuf {
 public:
  explicit DecodedLines(std::istream& input) : lines_(input, kLongestRecordsLine) {}
  int line_number() const { return number_; }

 private:
  int_type underflow() override {
    const std::optional<std::string> next = lines_.next();
    if (!next) return traits_type::eof();
    ++number_;
    check_is_text(line_ = *next + "\n", "");
    setg(line_.data(), line_.data(), line_.data() + line_.size());
    return traits_type::to_int_type(line_[0]);
  }

  LineReader lines_;
  std::string line_;
  int number_ = 0;
};

class RecordReader {
 public:
  RecordReader(std::istream& input, std::string source, const Notice& notice)
      : lines_(input), source_(std::move(source)), notice_(notice) {
    text_.exceptions(std::ios::badbit);
  }

  // Nothing at the end.
  std::optional<GameRecord> next() try {
    place_ = {};
    if (records_ == 0 && peek() != '{' && peek() != '[') return whole_text();
    // The marks of a list only part its records.
    while (peek() == (is_in_list_ ? ']' : '[') || (is_in_list_ && peek() == ',')) {
      is_in_list_ = text_.get() != ']';
    }
    if (peek() == EOF && records_ == 0) throw InputError("there is no game in it");
    if (peek() == EOF) return std::nullopt;
    place_ = {source_, lines_.line_number()};
    const std::optional<nlohmann::json> json = next_value();
    if (!json) return std::nullopt;
    check_depth(*json);
    ++records_;
    return record_of(*json);
  } catch (const InputError& error) {
    throw InputError(error.what(), place_.line > 0 ? place_ : Place{source_, lines_.line_number()});
  }

 private:
  int peek() { return (text_ >> std::ws).peek(); }

  GameRecord whole_text() {
    GameRecord record = {.place = {source_}};
    for (std::istreambuf_iterator<char> letter(text_), end; letter != end; ++letter) {
      record.moves += *letter;
      if (record.moves.size() <= kMaxDocumentBytes) continue;
      throw InputError(fmt::format("a game as text has at most {} bytes", kMaxDocumentBytes));
    }
    ++records_;
    return record;
  }

  std::optional<nlohmann::json> next_value() {
    try {
      nlohmann::json json;
      text_ >> json;
      return json;
    } catch (const nlohmann::json::exception&) {
      // The parser has then read all there is, and still wants more.
      if (records_ == 0 || lines_.in_avail() > 0 || peek() != EOF) {
        throw InputError("this record is not valid JSON; it may have been cut short");
      }
      notice_(InputError("this last record is cut short, and is left out", place_).what());
      return std::nullopt;
    }
  }

  GameRecord record_of(const nlohmann::json& json) {
    GameRecord record = {.moves = moves_in(json.contains("moves") ? json["moves"] : nullptr),
                         .place = place_};
    if (json.contains("game")) record.game = game_of(json["game"]);
    if (json.contains("deal")) {
      Node deal = parse_document(json["deal"].dump(), "");
      deal.key = "deal";
      record.deal = deal.whole_number(0, UINT32_MAX);
    }
    if (json.contains("players") && json["players"].size() == 2) {
      for (const auto& name : json["players"]) {
        record.players.push_back(
            printable(name.is_string() ? name.get<std::string>() : name.dump()));
      }
    }
    return record;
  }

  // Most records have the game of the one before.
  const GameSpec& game_of(const nlohmann::json& json) {
    if (!last_game_.is_null() && json == last_game_) return last_spec_;
    last_spec_ = (json.is_string() ? load_game(json) : parse_game(json.dump(), "")).spec();
    last_game_ = json;
    return last_spec_;
  }

  DecodedLines lines_;
  std::istream text_{&lines_};
  std::string source_;
  const Notice& notice_;
  Place place_;  // Of the record at hand.
  int records_ = 0;
  bool is_in_list_ = false;
  nlohmann::json last_game_;
  GameSpec last_spec_;
};

}  // namespace

Line GameRecord::replay(const Game& played, const DealOptions& options) const {
  try {
    if (deal && options.asked && deal != options.asked) {
      throw InputError(fmt::format("this record is of deal {}, but deal {} was asked for", *deal,
                                   *options.asked));
    }
    return parse_position(played, moves, deal ? DealOptions{deal} : options);
  } catch (const InputError& error) {
    throw InputError(error.cause, place);
  }
}

void read_records(std::istream& input, const std::string& source, const RecordVisitor& visit,
                  const Notice& notice) {
  RecordReader reader(input, source, notice);
  while (const std::optional<GameRecord> record = reader.next()) {
    if (!visit(*record)) return;
  }
}

void read_records(const std::filesystem::path& path, const RecordVisitor& visit,
                  const Notice& notice) {
  // Only UTF-8 is read line by line.
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored) &&
                               encoding_of(read_start(path, 2)) != std::string_view("UTF-8")) {
    std::istringstream text(decode_text(read_file(path, kLongestRecordsLine), path.string()));
    return read_records(text, path.string(), visit, notice);
  }
  std::ifstream file(path, std::ios::binary);
  // A folder opens, and fails only when it is read.
  if (file.peek(); file.fail() && !file.eof()) {
    throw InputError("can't be read: " + std::generic_category().message(errno), {path});
  }
  read_records(file, path.string(), visit, notice);
}

}  // namespace boxilies
