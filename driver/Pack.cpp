// `instr pack`.
#include "analysis/export/Pack.h"
#include "analysis/base/Format.h"
#include "analysis/import/otf2/ImportOtf2.h"
#include "driver/Commands.h"
#include "driver/output/OutputFile.h"

namespace fs = std::filesystem;

namespace instr {

int packCommand(const Words &Given) {
  std::string Output;
  bool Force = false, WithSources = true;
  Words SearchDirs;
  const Syntax S{"instr pack [DIR] [-o FILE] [OPTIONS]",
                 "Makes one compressed file of a trace, with the names and "
                 "lines of its code.\nEvery command reads that file in place "
                 "of the folder, on any machine.",
                 {{"output", "FILE", "default DIR.instr; - is stdout",
                   [&](auto &Text) { Output = Text; }, 'o'},
                  {"force", "", "replace FILE if it exists",
                   [&](auto &) { Force = true; }},
                  {"no-sources", "", "leave out the text of the source files",
                   [&](auto &) { WithSources = false; }},
                  searchOption(SearchDirs)},
                 "  instr pack instr-000\n  instr report instr-000.instr"};
  const fs::path From = traceOperand(parseArguments(S, Given));
  if (!findOtf2Anchor(From).empty())
    throw Error("'{}' is an OTF2 archive, which needs no binaries and is read "
                "on any machine as it is; only instr's own traces are packed",
                From.string());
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
  OutputFile Out(Output, Force ? OutputFile::Replaces::AnyFile
                               : OutputFile::Replaces::Nothing);
  if (Out.isTerminal())
    throw UsageError("a pack is binary; give -o a file, or redirect stdout");
  uint64_t Size = 0;
  const Words Notes = packTrace(
      From, SearchDirs,
      [&](std::string_view Bytes) {
        Out.write(Bytes);
        Size += Bytes.size();
      },
      WithSources);
  Out.finish();
  for (const std::string &Note : Notes)
    say("warning: " + Note);
  if (Output != "-")
    say(fmt::format("wrote {} ({})", Output, formatBytes(Size)));
  return 0;
}

} // namespace instr
