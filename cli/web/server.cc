#include "cli/web/server.h"

#include <httplib.h>

#include <stdexcept>

#include "env/base/error.h"

namespace boxilies::web {
namespace {

// Far more than kMaxSlowRequests, so that quick requests never wait for slow ones.
constexpr int kServerThreads = 32;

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
  return status == 404 ? "there is no such call" : "this is not a well-formed HTTP request";
}

void route(httplib::Server& server, const Site& site) {
  const auto answer = [&site](const httplib::Request& in, httplib::Response& out) {
    send_response(site.answer({in.method, in.path, in.get_header_value("Host"),
                               in.get_header_value("Origin"), in.body}),
                  out);
  };
  // Only a POST's body is ever read.
  server.set_pre_routing_handler([answer](const httplib::Request& in, httplib::Response& out) {
    if (in.method == "POST") return httplib::Server::HandlerResponse::Unhandled;
    answer(in, out);
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Post(".{0,64}", answer);
  server.set_error_handler([](const httplib::Request&, httplib::Response& out) {
    if (out.body.empty()) send_response(refusal(out.status, cause_of(out.status)), out);
  });
}

void configure(httplib::Server& server) {
  server.new_task_queue = [] { return new httplib::ThreadPool(kServerThreads); };
  server.set_payload_max_length(kMaxBodyBytes);
  // An idle connection would hold a thread.
  server.set_keep_alive_max_count(1);
  server.set_tcp_nodelay(true);
  // The default, SO_REUSEPORT, would let a second server share the port unnoticed.
  server.set_socket_options([](int socket) {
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
  configure(server);
  route(server, site);
  if (port != 0 && !server.bind_to_port(host, port)) return false;
  if (port == 0) port = server.bind_to_any_port(host);
  if (port < 0) return false;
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
