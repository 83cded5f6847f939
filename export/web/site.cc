#include "export/web/site.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "env/base/error.h"
#include "env/io/text.h"
#include "export/web/calls.h"
#include "export/web/page_files.h"

namespace boxilies::web {
namespace {

constexpr std::string_view kCallPrefix = "/api/";

Response json_response(int status, const Json& value) {
  return {status, "application/json", value.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

Response page_file(const std::string& path) {
  for (const EmbeddedFile& file : page_files()) {
    if (std::string("/").append(file.name) == (path == "/" ? "/index.html" : path)) {
      return {200, media_type(file.name), std::string(file.content)};
    }
  }
  return refusal(404, "there is no page " + in_quotes(path));
}

std::string bare_name(const std::string& name) {
  const bool bracketed = name.starts_with('[') && name.ends_with(']');
  return lower_case(bracketed ? name.substr(1, name.size() - 2) : name);
}

// The port is not checked, because a tunnel may change it.
std::string without_port(const std::string& host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  return colon != std::string::npos && host[colon] == ':' ? host.substr(0, colon) : host;
}

bool is_address(int family, const std::string& name) {
  in6_addr address{};
  return name.find('\0') == std::string::npos && inet_pton(family, name.c_str(), &address) == 1;
}

std::string machine_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return lower_case(name.data());
}

}  // namespace

Response refusal(int status, const std::string& cause) {
  return json_response(status, {{"error", cause}});
}

bool is_loopback(const std::string& name) {
  const std::string bare = bare_name(name);
  return bare == "localhost" || bare == "::1" ||
         (bare.starts_with("127.") && is_address(AF_INET, bare));
}

Site::Site(Catalogue catalogue, const std::string& host)
    : catalogue_(std::move(catalogue)),
      is_public_(!is_loopback(host)),
      host_names_{bare_name(host)} {
  if (is_public_) {
    host_names_.insert(host_names_.end(), {machine_name(), machine_name() + ".local"});
  }
}

// Another site can point a name of its own at this machine, but it can't pose as an address.
bool Site::serves(const std::string& host_header) const {
  const std::string name = bare_name(without_port(host_header));
  return is_loopback(name) || std::ranges::count(host_names_, name) > 0 ||
         (is_public_ && (is_address(AF_INET, name) || is_address(AF_INET6, name)));
}

Response Site::answer(const Request& request) const {
  if (!serves(request.host)) {
    return refusal(403, fmt::format("the Host header {} doesn't name this server; see --host",
                                    in_quotes(request.host)));
  }
  if (!request.origin.empty() && !request.origin.ends_with("://" + request.host)) {
    return refusal(403,
                   fmt::format("pages of {} may not use this server", in_quotes(request.origin)));
  }
  if (request.body.size() > kMaxBodyBytes) {
    return refusal(413, fmt::format("the request is larger than {} bytes", kMaxBodyBytes));
  }
  if (request.path.starts_with(kCallPrefix)) {
    if (request.method != "POST") return refusal(405, "calls to /api/ use POST");
    return call(request.path.substr(kCallPrefix.size()), request.body);
  }
  if (request.method != "GET" && request.method != "HEAD") return refusal(405, "pages use GET");
  return page_file(request.path);
}

Response Site::call(const std::string& name, const std::string& body) const {
  const Call* const found = call_named(name);
  if (found == nullptr) return refusal(404, "there is no call " + in_quotes(name));
  const auto leave = [](std::atomic<int>* requests) { --*requests; };
  const std::unique_ptr<std::atomic<int>, decltype(leave)> counted(found->is_slow ? &slow_requests_
                                                                                  : nullptr);
  if (counted && ++*counted > kMaxSlowRequests) {
    return refusal(429, "the server is busy thinking; try again in a moment");
  }
  try {
    return json_response(200, found->answer(catalogue_, body));
  } catch (const InputError& error) {
    return refusal(400, error.what());
  }
}

}  // namespace boxilies::web
