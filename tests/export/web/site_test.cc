#include "export/web/site.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <nlohmann/json.hpp>

#include "agents/io/bot_file.h"
#include "env/io/game_file.h"
#include "env/system/disk.h"
#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"

namespace boxilies::web {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kLocal = "localhost:8000";
constexpr const char* kWholeGame = "1@a1 1@b1 2@c1 2@a2 3@b2 3@c2 4@a3 4@b3 5@c3";

const Site& usual_site() {
  // With time enough to be exact on any machine.
  static const Site site(Catalogue({.seconds = 600}), "127.0.0.1");
  return site;
}

Response post(const std::string& call, const std::string& body, const Site& site = usual_site()) {
  return site.answer({"POST", "/api/" + call, kLocal, "", body});
}

json ask(const std::string& call, const json& question, const Site& site = usual_site()) {
  const Response response = post(call, question.dump(), site);
  EXPECT_EQ(response.status, 200) << response.body;
  return json::parse(response.body);
}

void expect_refused(const Response& response, int status, const std::string& cause) {
  EXPECT_EQ(response.status, status) << response.body;
  EXPECT_THAT(json::parse(response.body).value("error", ""), HasSubstr(cause));
}

TEST(Site, ServesOnlyItsOwnFiles) {
  EXPECT_THAT(usual_site().answer({"GET", "/", kLocal}).body, HasSubstr("<title>Boxilies"));
  EXPECT_THAT(usual_site().answer({"GET", "/main.js", kLocal}).type, HasSubstr("javascript"));
  const TemporaryFolder folder;
  write_file(folder / "page.html", "private");
  for (const std::string& path :
       std::vector<std::string>{"", "//", "/../page/main.js", "/main.js/", folder / "page.html"}) {
    expect_refused(usual_site().answer({"GET", path, kLocal}), 404, "there is no page");
  }
}

TEST(Site, NeverOpensAPathThatARequestNames) {
  const TemporaryFolder folder;
  write_file(folder / "game.yaml", "board: 2x2\n");
  save_bot(folder / "bot.safetensors", initial_weights(Game(), {.width = 16}, 1));
  expect_refused(post("position", json{{"game", folder / "game.yaml"}}.dump()), 400,
                 "not a game here");
  for (const std::string& name :
       std::vector<std::string>{folder / "bot.safetensors", "bot", "rollout:1000000"}) {
    expect_refused(post("move", json{{"opponent", name}}.dump()), 400, "not an opponent");
  }
}

TEST(Site, ChecksTheHostHeader) {
  const auto status = [](const Site& site, const char* host) {
    return site.answer({"GET", "/", host}).status;
  };
  for (const char* host : {"localhost", "LocalHost:1", "127.0.0.1:8000", "[::1]:8000", "[::1]"}) {
    EXPECT_EQ(status(usual_site(), host), 200) << host;
  }
  for (const char* host : {"", "other.test", "localhost.other.test", "127.0.0.1.other.test:80",
                           "localhost:80@other.test", "192.0.2.1"}) {
    EXPECT_EQ(status(usual_site(), host), 403) << host;
  }
  const Site open(Catalogue(), "table.test");
  EXPECT_EQ(status(open, "table.test:8000"), 200);
  EXPECT_EQ(status(open, "192.0.2.1:8000"), 200);
  EXPECT_EQ(status(open, "other.test"), 403);
}

TEST(Site, RefusesPagesOfOtherOrigins) {
  const auto from = [](const char* origin) {
    return usual_site().answer({"POST", "/api/position", kLocal, origin, "{}"});
  };
  EXPECT_EQ(from("http://localhost:8000").status, 200);
  for (const char* origin : {"null", "http://other.test", "http://localhost:9000"}) {
    expect_refused(from(origin), 403, "may not use");
  }
}

TEST(Site, BadRequestsGetTheirCause) {
  expect_refused(usual_site().answer({"GET", "/api/move", kLocal}), 405, "POST");
  expect_refused(usual_site().answer({"DELETE", "/", kLocal}), 405, "GET");
  expect_refused(post("nothing", "{}"), 404, "'nothing'");
  expect_refused(post("position", std::string(kMaxBodyBytes + 1, ' ')), 413, "65536 bytes");
  expect_refused(post("position", R"({"moves": "1@a1 1@a1"})"), 400, "a1 is taken");
  expect_refused(post("position", R"({"moves": []})"), 400, "'moves' must be text");
  expect_refused(post("position", R"({"deal": -1})"), 400, "'deal' must be a whole number");
  expect_refused(post("move", R"({"simulations": 1e9})"), 400, "unknown key 'simulations'");
  expect_refused(post("move", json{{"moves", kWholeGame}}.dump()), 400, "the game is over");
  expect_refused(post("hints", json{{"moves", kWholeGame}}.dump()), 400, "the game is over");
  expect_refused(post("review", "{}"), 400, "no move to review");
  for (const std::string& body :
       std::vector<std::string>{"{", "[1]", "\xff\xfe{", std::string(9000, '[')}) {
    EXPECT_EQ(post("position", body).status, 400) << body.substr(0, 9);
  }
}

TEST(Site, DescribesAPosition) {
  const json position = ask("position", {{"game", "ring"}, {"moves", "2@a1r180 3@b1r270"}});
  EXPECT_EQ(position["moves"], json({"2@a1", "3@b1r270"}));
  EXPECT_EQ(position["score"], json({0, 2}));
  EXPECT_EQ(position["last"], json({{"slot", 2}, {"cell", 1}, {"captured", {0}}}));
  EXPECT_EQ(position["cells"][1]["arrows"], json({1, 0, 0, 2}));
  EXPECT_EQ(position["cells"][0]["owner"], 1);
  EXPECT_EQ(position["cells"][4]["hole"], true);
  EXPECT_EQ(position["hands"][0][1]["played"], true);
  EXPECT_EQ(position["hands"][0][0]["ways"][1]["suffix"], "r90");
  EXPECT_EQ(position["captures"]["1@c1r270"], json({1}));
  EXPECT_FALSE(position["captures"].contains("1@c1"));
}

TEST(Site, PlaysOnFromASetUpPosition) {
  // As a move, the second stone would capture the first.
  json question = {{"setup", "1@b2 3@b1r180 2@a1*"}, {"moves", ""}};
  const json position = ask("position", question);
  EXPECT_EQ(position["score"], json({1, 2}));
  EXPECT_EQ(position["cells"][4]["owner"], 0);
  EXPECT_EQ(position["cells"][0]["owner"], 1);
  EXPECT_EQ(position["seat"], 1);
  const json best = ask("hints", question)["moves"][0];
  question["moves"] = best["move"];
  const json review = ask("review", question);
  EXPECT_EQ(review["margin"], best["margin"]);
  EXPECT_EQ(review["costly"], false);
  expect_refused(post("position", R"({"setup": "1@a1 1@b1 1@c1*"})"), 400,
                 "stone 1 has been played");
}

TEST(Site, HintsAndReviewsKnowTheOpenings) {
  const json hints = ask("hints", {{"moves", ""}});
  EXPECT_EQ(hints["exact"], true);
  EXPECT_EQ(hints["moves"].size(), 135U);
  EXPECT_EQ(
      std::ranges::count_if(hints["moves"], [](const json& hint) { return hint["margin"] > 0; }),
      63);
  const json review = ask("review", {{"moves", "5@b2"}});
  EXPECT_EQ(review["mistake"], true);
  EXPECT_EQ(review["best_margin"], 1);
  EXPECT_LT(review["margin"], 0);
}

TEST(Site, OffersAServedBotWhereItCanPlay) {
  const TemporaryFolder folder;
  const Game game({.columns = 2, .rows = 4});
  save_bot(folder / "bot.safetensors", initial_weights(game, {.width = 16}, 1));
  const Site site(Catalogue({.player = folder / "bot.safetensors", .simulations = 4}), "localhost");
  std::filesystem::remove(folder / "bot.safetensors");
  const json position = ask("position", json::object(), site);
  EXPECT_EQ(position["rows"], 4);
  EXPECT_EQ(position["opponent"], "bot");
  EXPECT_THAT(ask("move", {{"opponent", "bot"}}, site).value("move", ""), HasSubstr("@"));
  const std::vector<std::string> elsewhere =
      ask("position", {{"game", "five-by-five"}}, site)["opponents"];
  EXPECT_THAT(elsewhere, Not(Contains("bot")));
}

TEST(Site, TheServedPlayerIsTheFirstOpponent) {
  const Site site(Catalogue({.player = "careful"}), "localhost");
  EXPECT_EQ(ask("position", json::object(), site)["opponent"], "careful");
}

TEST(Site, EveryOfferedOpponentCanMove) {
  const TemporaryFolder folder;
  save_bot(folder / "bot.safetensors",
           initial_weights(load_game("five-by-five"), {.width = 16}, 1));
  const Site with_bot(Catalogue({.bot = folder / "bot.safetensors", .simulations = 4}),
                      "localhost");
  const auto opponents = [](const Site& site, const char* game) {
    json question = {{"game", game}, {"moves", "1@a1 1@b1 2@c1"}};
    std::vector<std::string> names = ask("position", question, site)["opponents"];
    for (const std::string& name : names) {
      question["opponent"] = name;
      EXPECT_THAT(ask("move", question, site).value("move", ""), HasSubstr("@")) << name;
    }
    return names;
  };
  EXPECT_THAT(opponents(with_bot, "standard"),
              ElementsAre("easy", "medium", "hard", "level:0.5", "perfect", "greedy", "random"));
  EXPECT_THAT(
      opponents(with_bot, "five-by-five"),
      ElementsAre("easy", "medium", "hard", "level:0.5", "bot", "master", "greedy", "random"));
  EXPECT_THAT(
      opponents(usual_site(), "five-by-five"),
      ElementsAre("easy", "medium", "hard", "level:0.5", "careful", "master", "greedy", "random"));
}

TEST(Site, AServedPlayersSimulationsAreCapped) {
  EXPECT_THAT(refusal_of([] { Catalogue({.player = "rollout:10001"}); }),
              HasSubstr("at most 10000"));
}

TEST(Site, ADesignThatBreaksARuleNamesTheStoneOrRow) {
  expect_refused(post("game", R"({"game": {"stones": [[1,0,0,0], [3,3,0,0]]}})"), 400,
                 "stone 2 has 6 arrows");
  expect_refused(post("game", R"({"game": {"board": ["...", ".."]}})"), 400, "row 2");
  expect_refused(post("load", "board: 3x3\nrotation: often\n"), 400, "file:2");
}

TEST(Site, AnEditorsNewVerdictStopsTheThreadOfItsLast) {
  // Left alone, this would take the whole time limit.
  auto stale = std::async(std::launch::async, [] {
    return post("verdict", R"({"game": "five-by-five", "editor": 7})");
  });
  do {
    post("verdict", R"({"game": {"board": "1x1"}, "editor": 7})");
  } while (stale.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready);
  expect_refused(stale.get(), 400, "a newer design");
}

TEST(Site, ADownloadedFileLoadsAsTheSameGame) {
  const json stones = {{{"name", "<b>\"é\" \\ 😀"}, {"arrows", {9, 0, 1, 0}}}};
  const json design = {{"board", {".x."}}, {"stones", stones}, {"stone_rule", "free"}};
  const json checked = ask("game", {{"game", design}});
  EXPECT_EQ(checked["game"]["stones"], stones);
  EXPECT_EQ(json::parse(post("load", checked["file"]).body), checked);
}

}  // namespace
}  // namespace boxilies::web
