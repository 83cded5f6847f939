#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <vector>

#include "export/web/catalogue.h"

// All that the server does with a request, without any socket.
namespace boxilies::web {

inline constexpr std::size_t kMaxBodyBytes = std::size_t{64} << 10;
// Requests that search or solve at one time. More are told to come back.
inline constexpr int kMaxSlowRequests = 4;

struct Request {
  std::string method;
  std::string path;
  std::string host;    // The Host header.
  std::string origin;  // The Origin header; empty if there is none.
  std::string body;
};

struct Response {
  int status = 200;
  std::string type;
  std::string body;
};

// {"error": cause}
Response refusal(int status, const std::string& cause);

// `name` is as in a URL or bare: localhost, 127.0.0.1, [::1].
bool is_loopback(const std::string& name);

class Site {
 public:
  // `host` is where the server listens.
  Site(Catalogue catalogue, const std::string& host);

  // Threads may call this at once. Whatever is wrong with a request gets a 4xx with the cause.
  Response answer(const Request& request) const;

 private:
  bool serves(const std::string& host_header) const;
  Response call(const std::string& name, const std::string& body) const;

  Catalogue catalogue_;
  bool is_public_;
  std::vector<std::string> host_names_;
  mutable std::atomic<int> slow_requests_ = 0;
};

}  // namespace boxilies::web
