#include "analysis/export/Fields.h"

#include "analysis/model/Names.h"
#include "analysis/model/Selection.h"

#include <algorithm>
#include <bit>
#include <fmt/format.h>
#include <span>

namespace instr {

namespace {

using abi::EventKind;

std::string named(std::span<const char *const> Names, uint64_t Value) {
  return Value < Names.size() ? Names[Value] : std::to_string(Value);
}

/// "" leaves the field out.
std::string describeField(const Trace &T, const Process &P, abi::FieldType Type,
                          const abi::Event &E, unsigned Index) {
  constexpr const char *Operations[] = {"barrier",
                                        "bcast",
                                        "reduce",
                                        "allreduce",
                                        "gather",
                                        "gatherv",
                                        "scatter",
                                        "scatterv",
                                        "allgather",
                                        "allgatherv",
                                        "alltoall",
                                        "alltoallv",
                                        "alltoallw",
                                        "reduce-scatter",
                                        "reduce-scatter-block",
                                        "scan",
                                        "exscan",
                                        "neighbor-allgather",
                                        "neighbor-allgatherv",
                                        "neighbor-alltoall",
                                        "neighbor-alltoallv",
                                        "neighbor-alltoallw"};
  constexpr const char *Awaited[] = {"receive", "send", "collective"};
  constexpr const char *Forms[] = {"put", "get", "accumulate", "get-accumulate",
                                   "compare-and-swap"};
  constexpr const char *Steps[] = {
      "fence",  "start", "complete", "post", "wait", "lock", "lock-exclusively",
      "unlock", "flush", "sync"};
  constexpr const char *Spaces[] = {"device", "array", "pinned", "managed"};
  constexpr const char *Modes[] = {"in", "out", "mutexinoutset", "inoutset",
                                   "all-memory"};
  constexpr const char *Constructs[] = {"parallel", "for", "sections",
                                        "taskgroup"};
  const uint64_t Value = E[Index];
  using Is = abi::FieldType;
  const auto Unless = [](bool IsAbsent, const std::string &Text) {
    return IsAbsent ? "" : Text;
  };
  const auto RankOf = [&](uint64_t Peer) {
    const uint32_t Rank = E[Index - 1] ? T.rankOf(P, E[Index - 1], Peer) : None;
    return Rank == None ? "unknown" : std::to_string(Rank);
  };
  switch (Type) {
  case Is::Number:
    return std::to_string(Value);
  case Is::Optional:
    return Unless(!Value, std::to_string(Value));
  case Is::Root:
    if (Value == abi::RootIsSelf)
      return "self";
    [[fallthrough]];
  case Is::MaybeNumber:
    return Unless(!Value, std::to_string(Value - 1));
  case Is::Trailing:
    return Unless(Index >= E.Count, std::to_string(Value));
  case Is::Real:
    return fmt::format("{}", std::bit_cast<double>(Value));
  case Is::Address:
  case Is::OptionalAddress:
    return Unless(!Value && Type != Is::Address, fmt::format("{:#x}", Value));
  case Is::Region:
  case Is::OptionalRegion:
  case Is::Construct:
  case Is::ParallelRegion:
    return Value ? quoteForShell({T.regionOf(P.Sites[Value]).Name}) : "";
  case Is::Object:
    return Unless(!Value, fmt::format("{} address={:#x}", Value,
                                      P.Objects[Value].Address));
  case Is::Tid: {
    const auto Holder = std::ranges::find(P.Threads, Value, &Thread::Tid);
    return Holder == P.Threads.end()
               ? ""
               : fmt::format("{} holder={}", Value, Holder->Number);
  }
  // The runtime's ids are not those that the dump shows.
  case Is::Location:
  case Is::Task:
  case Is::TaskDelta:
  case Is::Signedness:
    return "";
  case Is::Bound:
    return Unless(Index >= E.Count, E.as<abi::event::Chunk>().Unsigned
                                        ? std::to_string(static_cast<uint64_t>(
                                              abi::unzigzag(Value)))
                                        : std::to_string(abi::unzigzag(Value)));
  case Is::Comm:
  case Is::OptionalComm:
  case Is::Window:
  case Is::File:
  case Is::WindowOrFile: {
    const uint32_t Id = P.Comms[Value].Comm;
    return !Value                                      ? "unknown"
           : T.Comms[Id].Shape == abi::CommKind::World ? "world"
           : T.Comms[Id].Shape == abi::CommKind::Self
               ? "self"
               : quoteForShell({T.commName(Id)});
  }
  case Is::Group:
    return Value ? NumberSet::of(T.peersOf(P, Value)).text() : "";
  case Is::Peer:
    return RankOf(Value);
  case Is::MaybePeer:
  case Is::AskedPeer:
    return Value ? RankOf(Value - 1) : "";
  case Is::AccessForm:
    return named(Forms, Value);
  case Is::Awaited:
    return named(Awaited, Value);
  case Is::CancelledConstruct:
    return named(Constructs, Value);
  case Is::CollectiveOp:
    return named(Operations, Value);
  case Is::CopyDirection:
    return nameOf(static_cast<abi::CopyDirection>(Value));
  case Is::DependMode:
    return named(Modes, Value);
  case Is::EpochStep:
    return named(Steps, Value);
  case Is::FileOperation:
    return named(abi::FileOperationNames, Value);
  case Is::Path:
    return quoteForShell({P.Paths[Value]});
  case Is::MemorySpace:
    return named(Spaces, Value);
  }
  return "";
}

} // namespace

NamedFields describeFields(const Trace &T, const Process &P,
                           const abi::Event &E) {
  NamedFields Fields;
  const auto Add = [&](abi::FieldType Type, std::string Name, unsigned Index) {
    for (char &C : Name)
      C = static_cast<char>(tolower(C));
    if (std::string Value = describeField(T, P, Type, E, Index); !Value.empty())
      Fields.emplace_back(Name.substr(Name.starts_with("maybe") ? 5 : 0),
                          std::move(Value));
  };
  abi::forEachField(E.Kind, Add);
  for (size_t I = 0; E.Kind == EventKind::Counts && I < P.Counters.size(); ++I)
    Fields.emplace_back(P.Counters[I], fmt::format("+{}", E[I]));
  return Fields;
}

} // namespace instr
