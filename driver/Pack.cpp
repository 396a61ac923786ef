// `instr pack`.
#include "analysis/export/Pack.h"
#include "analysis/render/Format.h"
#include "driver/Commands.h"

#include <unistd.h>

namespace fs = std::filesystem;

namespace instr {

int packCommand(const Words &Given) {
  std::string Output;
  bool Force = false;
  Words SearchDirs;
  const Syntax S{"instr pack [DIR] [-o FILE] [OPTIONS]",
                 "Makes one compressed file of a trace, with the names and "
                 "lines of its code.\nEvery command reads that file in place "
                 "of the folder, on any machine.",
                 {{"output", "FILE", "default DIR.instr",
                   [&](auto &Text) { Output = Text; }, 'o'},
                  {"force", "", "replace FILE if it exists",
                   [&](auto &) { Force = true; }},
                  searchOption(SearchDirs)},
                 "  instr pack instr-000\n  instr report instr-000.instr"};
  const fs::path From = traceOperand(parseArguments(S, Given));
  if (Output.empty()) {
    const fs::path Full = fs::weakly_canonical(fs::absolute(From));
    Output = (From.has_filename() && From.filename() != "." &&
                      From.filename() != ".."
                  ? From
              : Full.has_filename() ? Full
                                    : Full.parent_path())
                 .string() +
             ".instr";
  }
  std::error_code Failure;
  if (const fs::file_status There = fs::status(Output, Failure);
      fs::exists(There) && (!Force || !fs::is_regular_file(There)))
    throw Error("'{}' exists{}", Output,
                fs::is_regular_file(There) ? "; --force replaces it"
                                           : ", and is no plain file");

  // It takes its name only when it is whole.
  const std::string Partial = fmt::format("{}.partial-{}", Output, getpid());
  const auto Check = [&](bool Succeeded) {
    if (!Succeeded)
      throw Error("cannot write '{}': {}", Output, strerror(errno));
  };
  const auto Discard = [&](FILE *Open) {
    fclose(Open);
    unlink(Partial.c_str());
  };
  const std::unique_ptr<FILE, decltype(Discard)> Out(
      fopen(Partial.c_str(), "wxe"), Discard);
  Check(Out != nullptr);
  const Words Notes = packTrace(From, SearchDirs, [&](std::string_view Bytes) {
    Check(fwrite(Bytes.data(), 1, Bytes.size(), Out.get()) == Bytes.size());
  });
  Check(fflush(Out.get()) == 0 && fsync(fileno(Out.get())) == 0 &&
        rename(Partial.c_str(), Output.c_str()) == 0);
  for (const std::string &Note : Notes)
    say("warning: " + Note);
  say(fmt::format("wrote {} ({})", Output, formatBytes(fs::file_size(Output))));
  return 0;
}

} // namespace instr
