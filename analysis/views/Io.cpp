// The `io` view: calls on files by file, function and operation, and the sizes
// of reads and writes.
#include "analysis/store/FileProfile.h"
#include "analysis/views/Views.h"

#include <fmt/core.h>

namespace instr {

namespace {

Table usesTable(const Trace &T, const FileProfile &Files) {
  Table Out{"rows",
            "Calls on files, summed over threads",
            {{"file", "file", Unit::Name},
             {"function", "function", Unit::Name},
             {"operation", "operation"},
             {"calls", "calls", Unit::Count},
             {"bytes", "bytes", Unit::Bytes},
             {"time_s", "time", Unit::Seconds},
             {"mean_bytes", "per call", Unit::Bytes, 1}},
            {}};
  std::map<std::tuple<std::string, std::string, abi::FileOperation>, FileTotals>
      Rows;
  for (const auto &[Of, More] : Files.ByFile)
    Rows[{Of.File, functionOf(T, Of.By), Of.Operation}].add(More);
  for (const auto &[Key, Of] : heaviestFirst(Rows, &FileTotals::Spent)) {
    const auto &[File, Function, Operation] = Key;
    Out.Rows.push_back(
        {{File.empty() ? "[other files]" : File, Function,
          abi::FileOperationNames[static_cast<size_t>(Operation)], Of.Calls,
          Of.Bytes, seconds(Of.Spent),
          Of.Bytes && Of.Calls ? Cell(Of.Bytes / Of.Calls) : Cell()}});
  }
  return Out;
}

Table fileSizesTable(const FileProfile &Files) {
  Table Out{"sizes",
            "Sizes of reads and writes",
            {{"operation", "operation"},
             {"min_bytes", "from", Unit::Bytes},
             {"max_bytes", "to", Unit::Bytes},
             {"calls", "calls", Unit::Count},
             {"bytes", "bytes", Unit::Bytes},
             {"time_s", "time", Unit::Seconds},
             {"", "", Unit::Bar, 1}},
            {}};
  std::map<std::pair<abi::FileOperation, uint32_t>, FileTotals> Rows;
  Time Longest = 0;
  for (const auto &[Of, More] : Files.ByKind)
    if (Of.Operation <= abi::FileOperation::Write) {
      FileTotals &Sum = Rows[{Of.Operation, Of.SizeClass}];
      Sum.add(More);
      Longest = std::max(Longest, Sum.Spent);
    }
  for (const auto &[Key, Of] : Rows) {
    const uint64_t Least = Key.second ? uint64_t{1} << (Key.second - 1) : 0;
    Out.Rows.push_back(
        {{abi::FileOperationNames[static_cast<size_t>(Key.first)], Least,
          Least ? 2 * Least - 1 : 0, Of.Calls, Of.Bytes, seconds(Of.Spent),
          shareOf(Of.Spent, Longest)}});
  }
  return Out;
}

Table fileRanksTable(const Trace &T, const FileProfile &Files) {
  Table Out{"ranks",
            "By rank",
            {{"rank", "rank", Unit::Number},
             {"calls", "calls", Unit::Count},
             {"bytes", "bytes", Unit::Bytes},
             {"time_s", "time", Unit::Seconds}},
            {},
            T.Processes.size() > 1};
  std::map<uint32_t, FileTotals> Rows;
  for (const auto &[Of, More] : Files.ByKind)
    Rows[Of.Where.Rank].add(More);
  for (const auto &[Rank, Of] : heaviestFirst(Rows, &FileTotals::Spent))
    Out.Rows.push_back(
        {{uint64_t{Rank}, Of.Calls, Of.Bytes, seconds(Of.Spent)}});
  return Out;
}

} // namespace

Report ioView(Results &Found, const ViewRequest &Request, Coverage &Run) {
  const auto &Files = Found.get<FileProfile>();
  Run = Files.Run;
  Report R;
  R.Tables = {usesTable(Found.T, Files), fileSizesTable(Files),
              fileRanksTable(Found.T, Files)};
  keepTop(R, R.Tables[0], Request.Top);
  keepTop(R, R.Tables[2], Request.Top);
  if (Files.ByFile.empty())
    R.Notes.emplace_back("No call on a file was recorded. Pipes, terminals, "
                         "sockets and mapped files are left out.");
  if (Files.ByFile.size() > FileProfile::MostRows)
    R.Notes.push_back(fmt::format(
        "Past {} rows, files are counted together; --rank selects fewer.",
        formatCount(FileProfile::MostRows)));
  return R;
}

} // namespace instr
