#include "test/unit/TraceBuilder.h"
#include "analysis/import/native/Anchor.h"

#include <fmt/core.h>
#include <fstream>
#include <utility>

namespace fs = std::filesystem;

namespace instr {

namespace {

// The benchmarks build this file with the runtime's larger windows.
#ifndef INSTR_BUILDER_WINDOW
#define INSTR_BUILDER_WINDOW 64
#endif
constexpr uint32_t WindowSize = INSTR_BUILDER_WINDOW,
                   BlockSize = sizeof(abi::StreamHeader) + WindowSize;

std::string block(const ThreadBuilder::Chunk &Of, uint64_t Offset,
                  Time Closed = 0) {
  abi::StreamHeader Header{};
  Header.Magic = abi::StreamMagic;
  Header.Version = abi::FormatVersion;
  Header.WindowSize = WindowSize;
  Header.ClosedTicks = Closed;
  Header.End = Header.Window.Offset = Offset;
  Header.Window.BaseTicks = Of.BaseTicks;
  Header.Window.Used = Header.Window.Summed = Of.Bytes.size();
  Header.Window.Checksum =
      abi::checksum(Of.Bytes.data(), Of.Bytes.size(), Of.BaseTicks);
  std::string Bytes(reinterpret_cast<const char *>(&Header), sizeof Header);
  return Bytes.append(Of.Bytes.begin(), Of.Bytes.end());
}

void writeStream(const fs::path &Path,
                 const std::vector<ThreadBuilder::Chunk> &Chunks,
                 Time Closed = 0) {
  std::string File = block(Chunks.back(), Chunks.size() * BlockSize, Closed);
  for (size_t I = 1; I < Chunks.size(); ++I) {
    File.resize(I * BlockSize);
    File += block(Chunks[I - 1], I * BlockSize);
    File.resize((I + 1) * BlockSize);
  }
  std::ofstream(Path, std::ios::binary) << File;
}

} // namespace

ThreadBuilder &ThreadBuilder::event(Time When, abi::EventKind Kind,
                                    std::vector<uint64_t> Fields) {
  if (Kind == abi::EventKind::TaskCreate || Kind == abi::EventKind::TaskBegin)
    Fields[1] = abi::zigzag(
        static_cast<int64_t>(Fields[1] - std::exchange(LastTask, Fields[1])));
  uint8_t Record[abi::MaxRecordSize];
  uint8_t *End =
      abi::putEvent(Record, Kind, When - Last, Fields.data(), Fields.size());
  if (Chunks.back().Bytes.size() + (End - Record) > WindowSize)
    Chunks.push_back({Last, {}});
  Chunks.back().Bytes.insert(Chunks.back().Bytes.end(), Record, End);
  Last = When;
  return *this;
}

uint32_t ProcessBuilder::region(std::string_view Name, abi::Paradigm Paradigm,
                                abi::Role Role) {
  define(abi::RegionDef{++Regions, Paradigm, Role, 0, 0, 7, 7, Name, "/src/a.c",
                        ""});
  return Regions;
}

ThreadBuilder &ProcessBuilder::thread(Time Start, Time End) {
  const auto Index = static_cast<uint32_t>(Threads.size());
  define(abi::ThreadDef{Index, Pid + Index, Start});
  return Threads.emplace_back(Start, End);
}

void ProcessBuilder::rank(uint32_t Rank, uint32_t Size) {
  define(abi::RankDef{Rank, Size, "job"});
  abi::CommDef World;
  World.Id = 1;
  define(World);
}

TraceBuilder::TraceBuilder() {
  std::string Pattern = fs::temp_directory_path() / "instr-unit-XXXXXX";
  Folder = mkdtemp(Pattern.data());
}

TraceBuilder::~TraceBuilder() {
  std::error_code Ignored;
  fs::remove_all(Folder, Ignored);
}

ProcessBuilder &TraceBuilder::process(Time Start) {
  ProcessBuilder &P = Processes.emplace_back();
  abi::ProcessDef Def;
  Def.Pid = P.Pid = 100 * Processes.size();
  Def.Host = Def.BootId = "host";
  Def.Start = {Start, Start};
  P.define(Def);
  return P;
}

Trace TraceBuilder::write() const {
  std::ofstream(Folder / abi::AnchorFile) << formatAnchor({});
  for (const ProcessBuilder &P : Processes) {
    const fs::path Own =
        Folder / fmt::format("{}{}", abi::ProcessPrefix, P.Pid);
    fs::create_directory(Own);
    std::vector<ThreadBuilder::Chunk> Chunks(1);
    for (const uint8_t Byte : P.Definitions) {
      if (Chunks.back().Bytes.size() == WindowSize)
        Chunks.emplace_back();
      Chunks.back().Bytes.push_back(Byte);
    }
    writeStream(Own / abi::DefinitionsFile, Chunks);
    for (size_t I = 0; I < P.Threads.size(); ++I)
      writeStream(Own / fmt::format("{}{}", abi::ThreadPrefix, I),
                  P.Threads[I].Chunks, P.Threads[I].Closed);
  }
  return openTrace(Folder);
}

} // namespace instr
