#include "driver/server/HttpServer.h"

#include <httplib.h>

using namespace instr;

namespace {

void setReply(httplib::Response &Out, HttpReply Reply) {
  Out.status = Reply.Status;
  // The library would compress a plain body, which takes far longer than to
  // send it.
  const auto Body = std::make_shared<std::string>(std::move(Reply.Body));
  Out.set_content_provider(
      Body->size(), Reply.Type,
      [Body](size_t Offset, size_t Length, httplib::DataSink &To) {
        return Offset < Body->size() &&
               To.write(Body->data() + Offset,
                        std::min(Length, Body->size() - Offset));
      });
}

} // namespace

int instrServe(const HttpService &Service) {
  httplib::Server Server;
  Server.set_tcp_nodelay(true);
  Server.set_payload_max_length(0);
  // By default a second server could take the same port, and half the requests.
  Server.set_socket_options([](int Socket) {
    const int On = 1;
    setsockopt(Socket, SOL_SOCKET, SO_REUSEADDR, &On, sizeof On);
  });
  // The address holds the secret, and the replies hold the user's source.
  Server.set_default_headers({{"Referrer-Policy", "no-referrer"},
                              {"Cache-Control", "no-store"},
                              {"X-Content-Type-Options", "nosniff"}});
  Server.set_pre_routing_handler([&](const httplib::Request &In,
                                     httplib::Response &Out) {
    setReply(Out, In.method == "GET"
                      ? Service.Answer(In.path, In.params)
                      : HttpReply{405, "text/plain", "Only GET is served."});
    return httplib::Server::HandlerResponse::Handled;
  });
  const int Port = !Service.Port ? Server.bind_to_any_port(LoopbackAddress)
                   : Server.bind_to_port(LoopbackAddress, Service.Port)
                       ? Service.Port
                       : -1;
  if (Port < 0)
    return errno;
  Service.Prepare(Port);
  Server.listen_after_bind();
  return errno;
}
