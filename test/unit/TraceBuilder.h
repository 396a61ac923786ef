// Writes traces with chosen events and times. A tick is a nanosecond.
#ifndef INSTR_TEST_UNIT_TRACEBUILDER_H
#define INSTR_TEST_UNIT_TRACEBUILDER_H

#include "abi/Events.h"
#include "analysis/passes/OpenTrace.h"
#include "analysis/store/Results.h"

#include <deque>

namespace instr {

class ThreadBuilder {
public:
  ThreadBuilder(Time Start, Time End)
      : Chunks{{Start, {}}}, Closed(End), Last(Start) {}

  ThreadBuilder &event(Time When, abi::EventKind Kind,
                       std::vector<uint64_t> Fields = {});
  ThreadBuilder &enter(Time When, uint32_t Region) {
    return event(When, abi::EventKind::Enter, {Region});
  }
  ThreadBuilder &exit(Time When) { return event(When, abi::EventKind::Exit); }
  ThreadBuilder &call(Time From, Time To, uint32_t Region) {
    return enter(From, Region).exit(To);
  }

  struct Chunk {
    uint64_t BaseTicks;
    std::vector<uint8_t> Bytes;
  };
  std::vector<Chunk> Chunks;
  Time Closed;

private:
  Time Last;
  uint64_t LastTask = 0;
};

class ProcessBuilder {
public:
  template <class Definition> void define(const Definition &Def) {
    abi::putDefinition(Def, [&](const void *Data, size_t Size) {
      const auto *First = static_cast<const uint8_t *>(Data);
      Definitions.insert(Definitions.end(), First, First + Size);
    });
  }
  uint32_t region(std::string_view Name,
                  abi::Paradigm Paradigm = abi::Paradigm::User,
                  abi::Role Role = abi::Role::Function);
  /// The first is the main thread. Without an end, it lives as long as the process.
  ThreadBuilder &thread(Time Start = 0, Time End = 0);
  /// Also defines the world, as communicator 1.
  void rank(uint32_t Rank, uint32_t Size);
  void exit(Time When) { define(abi::ExitDef{{When, When}, 0}); }

  uint32_t Pid = 0;
  std::vector<uint8_t> Definitions;
  std::deque<ThreadBuilder> Threads;

private:
  uint32_t Regions = 0;
};

/// One result, by a pass of its own.
template <class Result>
Result resultOf(const Trace &T, const Selection &Only = {}) {
  return Results(T, Only).get<Result>();
}

class TraceBuilder {
public:
  TraceBuilder();
  TraceBuilder(const TraceBuilder &) = delete;
  TraceBuilder &operator=(const TraceBuilder &) = delete;
  ~TraceBuilder();

  ProcessBuilder &process(Time Start = 0);
  /// Writes the files, with windows so small that most streams have chunks.
  Trace write() const;

  std::filesystem::path Folder;

private:
  std::deque<ProcessBuilder> Processes;
};

} // namespace instr

#endif
