// `instr view`: serves the HTML report from the trace, on this host alone.
#include "analysis/render/ServedPage.h"
#include "driver/Commands.h"
#include "driver/ProgressLine.h"
#include "driver/ViewOptions.h"
#include "driver/server/HttpServer.h"

#include <climits>
#include <dlfcn.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/random.h>
#include <unistd.h>

namespace instr {

namespace {

decltype(&instrServe) loadServer() {
  const std::filesystem::path Path =
      runtimeLibrary().parent_path() / "libinstr-server.so";
  if (!std::filesystem::exists(Path))
    throw Error("this instr was built without cpp-httplib; `instr report "
                "--format html` writes the page to a file");
  void *Module = dlopen(Path.c_str(), RTLD_NOW);
  if (!Module)
    throw Error("cannot load the server: {}", dlerror());
  return reinterpret_cast<decltype(&instrServe)>(dlsym(Module, "instrServe"));
}

/// Other users of the host can connect too, so every path begins with this.
std::string secretFolder() {
  std::array<uint8_t, 16> Random{};
  if (getentropy(Random.data(), Random.size()))
    throw Error("cannot get random bytes: {}", strerror(errno));
  return fmt::format("/{:02x}/", fmt::join(Random, ""));
}

/// Its time does not tell how much of the secret was right.
bool startsWithSecret(std::string_view Path, std::string_view Secret) {
  if (Path.size() < Secret.size())
    return false;
  unsigned Differences = 0;
  for (size_t I = 0; I < Secret.size(); ++I)
    Differences |= Path[I] ^ Secret[I];
  return !Differences;
}

Viewport parseViewport(const QueryParameters &Query) {
  const auto Text = [&](const char *Name) {
    const auto Given = Query.find(Name);
    if (Given == Query.end())
      throw UsageError("'{}' is missing", Name);
    return Given->second;
  };
  const auto Rows = NumberSet::parse(Text("rows"));
  if (!Rows)
    throw UsageError("expected rows such as 0,2-5");
  Viewport Part{parseCount(Text("from")),    parseCount(Text("to")),
                parseCount(Text("columns")), *Rows,
                parseCount(Text("depth")),   Text("arrows") == "1"};
  if (Part.From > Part.To)
    throw UsageError("'from' lies after 'to'");
  return Part;
}

void printAddress(int Port, const std::string &Secret) {
  std::array<char, HOST_NAME_MAX + 1> Host{};
  gethostname(Host.data(), HOST_NAME_MAX);
  const passwd *User = getpwuid(getuid());
  fmt::print("Open http://{0}:{1}{2}\n"
             "From another machine, first run this there:\n"
             "  ssh -N -L {1}:{0}:{1} {3}{4}\n"
             "For a compute node, add -J and the login node. Ctrl-C ends the "
             "server.\n",
             LoopbackAddress, Port, Secret,
             User ? User->pw_name + std::string("@") : "", Host.data());
  fflush(stdout);
}

class Viewer {
public:
  Viewer(const Trace &T, const Selection &Only, const ViewRequest &Request)
      : Found(T, Only), Request(Request) {}

  /// The reports take longer than the timeline, and follow in the background.
  void prepare(int Port) {
    {
      const ProgressLine Shown;
      ReadingProgress.expect(Found.T, Found.Asked.Ranks);
      ReadingProgress.Stage = "timeline";
      Served = std::make_unique<ServedPage>(Found);
    }
    Completing = std::async(std::launch::async, [this] { complete(); });
    // The page of a small trace is whole from the start.
    Completing.wait_for(std::chrono::milliseconds(300));
    printAddress(Port, Secret);
  }

  HttpReply answer(const std::string &Path, const QueryParameters &Query) const
      try {
    if (!startsWithSecret(Path, Secret))
      return {403, "text/plain", "Use the address that instr view printed.\n"};
    const std::string Name = Path.substr(Secret.size());
    if (Name.empty())
      return {200, "text/html; charset=utf-8", Served->html()};
    if (Name == "timeline")
      return {200, "application/json", Served->timeline(parseViewport(Query))};
    if (Name == "status")
      return {200, "text/plain",
              HasFailed              ? "failed"
              : Served->isComplete() ? "complete"
                                     : "pending"};
    return {404, "text/plain", "There is no such page.\n"};
  } catch (const UsageError &Wrong) {
    return {400, "text/plain", Wrong.what()};
  } catch (const Error &Failure) {
    return {500, "text/plain", Failure.what()};
  }

private:
  void complete() try {
    Coverage Run;
    Served->complete(Request, Run);
    warnOfFaults(Run);
  } catch (const std::exception &Failure) {
    say(fmt::format("error: {}. Only the timeline is served", Failure.what()));
    HasFailed = true;
  }

  Results Found;
  const ViewRequest &Request;
  const std::string Secret = secretFolder();
  std::unique_ptr<ServedPage> Served;
  std::atomic<bool> HasFailed = false;
  std::future<void> Completing;
};

} // namespace

int viewCommand(const Words &Given) {
  ViewRequest Request;
  Selection Only;
  HttpService Service;
  Syntax S{"instr view [DIR] [OPTIONS]",
           "Serves the HTML report of the trace in DIR, or of the newest one "
           "here, down to\nsingle events. Only this host can connect, and only "
           "with the address that it prints.",
           selectionOptions(Only),
           "  instr view\n"
           "  instr view instr-003 --port 8080 --rank 0-63"};
  S.Options.push_back(searchOption(Request.SearchDirs));
  S.Options.push_back({"port", "N",
                       "listen on this port; by default on any free one",
                       [&](auto &Text) {
                         const uint64_t Port = parseCount(Text);
                         if (Port > UINT16_MAX)
                           throw UsageError("expected a port up to 65535");
                         Service.Port = static_cast<int>(Port);
                       }});
  referToViews(S);
  const Words Operands = parseArguments(S, Given);
  const auto Serve = loadServer();
  const Trace T = openOperand(Operands, Request.SearchDirs);
  Request.TraceName = Operands.empty() ? "" : Operands[0];
  Viewer Own(T, Only, Request);
  Service.Prepare = [&](int Port) { Own.prepare(Port); };
  Service.Answer = [&](const std::string &Path, const QueryParameters &Query) {
    return Own.answer(Path, Query);
  };
  const int Errno = Serve(Service);
  throw Error("cannot serve on port {} of {}: {}", Service.Port,
              LoopbackAddress, strerror(Errno));
}

} // namespace instr
