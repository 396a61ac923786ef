// What `instr view` asks of the module that speaks HTTP.
#ifndef INSTR_DRIVER_SERVER_HTTPSERVER_H
#define INSTR_DRIVER_SERVER_HTTPSERVER_H

#include <functional>
#include <map>
#include <string>

namespace instr {

inline constexpr char LoopbackAddress[] = "127.0.0.1";

struct HttpReply {
  int Status;
  std::string Type, Body;
};
using QueryParameters = std::multimap<std::string, std::string>;

struct HttpService {
  /// 0 for any that is free.
  int Port = 0;
  /// Gets the port once that is ours. Requests wait until it returns.
  std::function<void(int)> Prepare;
  /// Answers a GET, on any thread.
  std::function<HttpReply(const std::string &Path, const QueryParameters &)>
      Answer;
};

} // namespace instr

/// Serves on the loopback address. It returns only on a failure, with the
/// errno.
extern "C" [[gnu::visibility("default")]] int
instrServe(const instr::HttpService &Service);

#endif
