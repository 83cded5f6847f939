#include "export/web/single_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "agents/io/bot_file.h"
#include "env/io/game_file.h"
#include "env/io/text.h"
#include "env/system/seal.h"
#include "export/export.h"
#include "export/export_folder.h"
#include "export/web/catalogue.h"
#include "export/web/page_files.h"

namespace boxilies::web {
namespace {

// The browser itself sees to it that the file asks for nothing.
constexpr const char* kOfflinePolicy =
    "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' data: blob:; "
    "style-src data:; img-src data:; worker-src blob:; base-uri 'none'";

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view group = bytes.substr(first, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      bits |= std::uint32_t{static_cast<std::uint8_t>(group[i])} << (16 - 8 * i);
    }
    for (std::size_t i = 0; i < 4; ++i) {
      text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
    }
  }
  return text;
}

std::string data_url(std::string_view name, std::string_view content) {
  return fmt::format("data:{};base64,{}", replaced(media_type(name), {{" ", ""}}), base64(content));
}

// `packed` reaches offline/transport.js. It is all in base64, so a user's text can't become markup.
std::string page_with(Files packed) {
  Files files;
  for (const auto& list : {page_files(), offline_files()}) {
    for (const auto& [name, content] : list) files[std::string(name)] = content;
  }
  std::string page = files.extract("index.html").mapped();
  packed["boxilies.wasm.gz"] = zipped_files().front().content;
  files["boxilies.mjs"] = js_code();

  // A module in a data URL has no neighbours, so an import map names them.
  nlohmann::json imports;
  for (const auto& [name, content] : files) {
    const std::string url = data_url(
        name,
        replaced(content, {{"from \"./", "from \"page/"}, {"from \"../../js/", "from \"page/"}}));
    if (name.ends_with("js")) imports["page/" + name] = url;
    page = replaced(page, {{'"' + name + '"', '"' + url + '"'}});
  }
  const std::string head = fmt::format(
      R"(<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{}"><script type="importmap">{}</script>)",
      kOfflinePolicy, nlohmann::json{{"imports", imports}}.dump());
  std::string data = fmt::format("<script type=\"text/plain\" id=\"notices\">\n{}</script>\n",
                                 js_file("NOTICES.txt"));
  for (const auto& [name, bytes] : packed) {
    data += fmt::format("<script type=\"text/plain\" id=\"packed-{}\">{}</script>\n", name,
                        base64(bytes));
  }
  return replaced(page, {{"<!doctype html>",
                          fmt::format("<!doctype html><!-- Written by boxilies {} export. {} -->",
                                      BOXILIES_VERSION, kBlankSeal)},
                         {R"(<meta charset="utf-8">)", head},
                         {"</body>", data + "</body>"}});
}

// `player` is as the page calls it, and `bot` is null unless that is kServedBot.
void put_page(const Game& game, const std::string& player, const std::string& options,
              const Weights* bot, const std::filesystem::path& path) {
  // Whoever opens the page for the first time should meet a level, and not `master` at its best.
  const std::string offer =
      Catalogue::offer(game, player + options == kMasterName ? "" : player, options);
  Files packed = {{"master", serialize(to_tensor_file(master_bot()))}, {"offer", offer}};
  if (bot != nullptr) packed["bot"] = serialize(to_tensor_file(*bot));
  put_file(path, sealed(page_with(packed), "web"), is_sealed_for("web"),
           InTheWay::refuse("is no earlier export of the page, or was changed since"));
}

}  // namespace

void export_page(const Weights& bot, const Game& game, const std::filesystem::path& path) {
  if (is_master(bot)) return put_page(game, kMasterName, "", nullptr, path);
  put_page(game, kServedBot, "", &bot, path);
}

void export_page(const std::string& player, const std::optional<std::string>& game,
                 const std::filesystem::path& path) {
  const PlayerSpec spec = parse_player(player);
  if (spec.kind != PlayerKind::kBot && spec.kind != PlayerKind::kLevel) {
    throw InputError(
        in_quotes(spec.name) +
        " can't be exported; the page takes master, a bot file, a run folder or a level");
  }
  if (spec.options.threads != 1) {
    throw InputError("the page searches on one thread, so it takes no `threads`");
  }
  const Catalogue catalogue({.player = player, .game = game});
  const Game& first = catalogue.game(catalogue.game_names().front());
  put_page(first, catalogue.player(), player.substr(spec.name.size()),
           catalogue.player() == kServedBot ? &catalogue.bot_for(first) : nullptr, path);
}

}  // namespace boxilies::web
