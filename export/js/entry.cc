// The two functions that a WebAssembly module exports. An instance serves one call at a time.
#include "export/js/entry.h"

#include <new>
#include <nlohmann/json.hpp>
#include <string>

namespace {

// The input, and then its answer.
std::string& exchanged() {
  static std::string text;
  return text;
}

}  // namespace

// Where the next input goes, or null if it doesn't fit.
extern "C" char* boxilies_input(std::size_t size) {
  try {
    exchanged().assign(size, '\0');
    return exchanged().data();
  } catch (const std::exception&) {
    return nullptr;
  }
}

// {"result": ...} or {"error": cause}, valid until the next call.
extern "C" const char* boxilies_answer() {
  nlohmann::json answer;
  try {
    answer = {{"result", boxilies::answer_input(exchanged())}};
  } catch (const std::bad_alloc&) {
    answer = {{"error", "out of memory"}};
  } catch (const std::exception& error) {
    answer = {{"error", error.what()}};
  }
  exchanged() = answer.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return exchanged().c_str();
}
