// boxilies.wasm, for the JavaScript export and for the offline page. An instance serves one call at
// a time. An input is the call's name, a line end and a body, and the first ones hand over files.
#include <new>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "agents/io/bot_file.h"
#include "env/io/embedded_file.h"
#include "export/shipped_file.h"
#include "export/wasm/js_calls.h"
#include "export/web/calls.h"

namespace boxilies {
namespace {

struct Instance {
  std::string exchanged;  // The input, and then its answer.
  std::string master;
  std::optional<JsCalls> exported;
  std::optional<web::Catalogue> page;
};

Instance& instance() {
  static Instance only;
  return only;
}

nlohmann::json answer(std::string_view input) {
  auto& [exchanged, master, exported, page] = instance();
  const std::string_view name = input.substr(0, input.find('\n'));
  const std::string body(input.substr(name.size() + 1));
  if (name == "master") {
    master = body;
  } else if (name == "bot") {
    exported.emplace(parse_shipped(body));
  } else if (name == "offer") {
    page.emplace(body, exported ? &exported->bot().weights : nullptr);
  } else if (const web::Call* const call = web::call_named(name); call != nullptr && page) {
    return call->answer(*page, body);
  } else if (exported) {
    return exported->answer(name, nlohmann::json::parse(body));
  }
  return nullptr;
}

}  // namespace

// The program has `master` compiled in. Here it is data, so that other bots ship without it.
std::span<const EmbeddedFile> built_in_bots() {
  static const EmbeddedFile master = {kMasterName, instance().master};
  return {&master, 1};
}

// Where the next input goes, or null if it doesn't fit.
extern "C" char* boxilies_input(std::size_t size) try {
  return instance().exchanged.assign(size, '\0').data();
} catch (const std::exception&) {
  return nullptr;
}

// {"result": ...} or {"error": cause}, valid until the next call.
extern "C" const char* boxilies_answer() {
  std::string& exchanged = instance().exchanged;
  nlohmann::json reply;
  try {
    reply = {{"result", answer(exchanged)}};
  } catch (const std::bad_alloc&) {
    reply = {{"error", "out of memory"}};
  } catch (const std::exception& error) {
    reply = {{"error", error.what()}};
  }
  exchanged = reply.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return exchanged.c_str();
}

}  // namespace boxilies
