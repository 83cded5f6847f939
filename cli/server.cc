#include "cli/server.h"

#include <httplib.h>

#include <memory>
#include <semaphore>
#include <stdexcept>
#include <thread>

#include "env/base/error.h"

namespace boxilies::web {
namespace {

// With a descriptor each, within the usual limit of 1,024. Further ones wait their turn.
constexpr int kMostConnections = 900;
// A longer path names no call.
constexpr std::size_t kLongestCallPath = 64;
// A client that is cut off in mid-send never reads its answer, so this much is read and dropped.
constexpr std::size_t kMostDroppedBytes = std::size_t{1} << 27;

// So that no request waits for one that is slow to come or to be answered.
class ThreadForEach final : public httplib::TaskQueue {
 public:
  // Nothing before cpp-httplib 0.15, and then a bool.
  using Accepted = decltype(std::declval<httplib::TaskQueue&>().enqueue({}));

  Accepted enqueue(std::function<void()> serve) override {
    room_.acquire();
    const auto serve_and_leave = [this, serve = std::move(serve)] {
      serve();
      room_.release();
    };
    try {
      std::thread(serve_and_leave).detach();
    } catch (const std::system_error&) {
      serve_and_leave();
    }
    return static_cast<Accepted>(true);
  }

  void shutdown() override {
    for (int place = 0; place < kMostConnections; ++place) room_.acquire();
  }

 private:
  std::counting_semaphore<kMostConnections> room_{kMostConnections};
};

void send_response(const Response& response, httplib::Response& out) {
  // Left alone, the library chooses between 200 and, for a range, 206.
  if (response.status != 200) out.status = response.status;
  out.set_content(response.body, response.type);
}

// What the library refuses before the site sees it.
std::string cause_of(int status) {
  if (status == 413) {
    return "the request is larger than " + std::to_string(kMaxBodyBytes) + " bytes";
  }
  if (status == 414) return "the address is too long";
  return "this is not a well-formed HTTP request";
}

Request request_of(const httplib::Request& in, std::string body = "") {
  return {in.method, in.path, in.get_header_value("Host"), in.get_header_value("Origin"),
          std::move(body)};
}

// The library's own reader keeps all of a chunked body in some versions, and parses a form's.
void answer_post(const Site& site, const httplib::Request& in, httplib::Response& out,
                 const httplib::ContentReader& read) {
  std::string body;
  std::size_t size = 0;
  const auto take = [&](const char* bytes, std::size_t count) {
    if (body.size() <= kMaxBodyBytes) body.append(bytes, count);
    return (size += count) < kMostDroppedBytes;
  };
  if (in.is_multipart_form_data()) {
    read([](const auto& /*part*/) { return true; }, take);
    send_response(refusal(415, "a call's body is JSON, and no form of several parts"), out);
  } else if (read(take) || size > kMaxBodyBytes) {
    if (in.path.size() == kLongestCallPath) {  // It was cut.
      send_response(refusal(404, "there is no such call"), out);
    } else {
      send_response(site.answer(request_of(in, std::move(body))), out);
    }
  } else if (out.status < 400) {
    out.status = 400;
  }
}

void route(httplib::Server& server, const Site& site) {
  // Only a POST's body is ever read.
  server.set_pre_routing_handler([&site](const httplib::Request& in, httplib::Response& out) {
    if (in.method == "POST") {
      // All of them must match below, and std::regex overflows the stack on a long text.
      const_cast<std::string&>(in.path).resize(std::min(in.path.size(), kLongestCallPath));
      return httplib::Server::HandlerResponse::Unhandled;
    }
    send_response(site.answer(request_of(in)), out);
    return httplib::Server::HandlerResponse::Handled;
  });
  const auto post = [&site](const httplib::Request& in, httplib::Response& out,
                            const httplib::ContentReader& read) {
    answer_post(site, in, out, read);
  };
  server.Post(R"([\s\S]*)", post);
  // Some versions come here if there is no body.
  server.Post(R"([\s\S]*)", [&site](const httplib::Request& in, httplib::Response& out) {
    send_response(site.answer(request_of(in)), out);
  });
  server.set_error_handler([](const httplib::Request&, httplib::Response& out) {
    if (out.body.empty()) send_response(refusal(out.status, cause_of(out.status)), out);
  });
}

// `listener` becomes the socket, once there is one.
void configure(httplib::Server& server, int& listener) {
  server.new_task_queue = [] { return new ThreadForEach(); };
  server.set_payload_max_length(kMostDroppedBytes);
  // An idle connection would hold a thread.
  server.set_keep_alive_max_count(1);
  server.set_tcp_nodelay(true);
  // The default, SO_REUSEPORT, would let a second server share the port unnoticed.
  server.set_socket_options([&listener](int socket) {
    listener = socket;
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.set_default_headers(
      {{"Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-cache"}});
}

// Returns false if it can't listen there.
bool serve_on(const Site& site, const std::string& host, int port,
              const std::function<void(int)>& on_listening) {
  httplib::Server server;
  int listener = -1;
  configure(server, listener);
  route(server, site);
  if (port != 0 && !server.bind_to_port(host, port)) return false;
  if (port == 0) port = server.bind_to_any_port(host);
  if (port < 0) return false;
  // The library's backlog is 5, and is fixed when it is compiled.
  ::listen(listener, SOMAXCONN);
  on_listening(port);
  if (!server.listen_after_bind()) throw std::runtime_error("the server can't accept connections");
  return true;
}

}  // namespace

void serve(const Site& site, const std::string& host, std::optional<int> port,
           const std::function<void(int)>& on_listening) {
  if (serve_on(site, host, port.value_or(kUsualPort), on_listening)) return;
  if (!port && serve_on(site, host, 0, on_listening)) return;
  throw InputError(
      "can't listen on " + in_quotes(host) +
      (port ? ", port " + std::to_string(*port) + ": the port is taken or reserved, or" : ":") +
      " that is no address of this machine");
}

}  // namespace boxilies::web
