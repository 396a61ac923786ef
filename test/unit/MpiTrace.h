// A fixture of three MPI ranks, whose calls a test adds.
#ifndef INSTR_TEST_UNIT_MPITRACE_H
#define INSTR_TEST_UNIT_MPITRACE_H

#include "test/unit/TraceBuilder.h"
#include "test/unit/ViewRows.h"

#include <gtest/gtest.h>

namespace instr {

/// Three ranks, which are in `solve` throughout, and in `work` whenever they are not in MPI.
struct MpiTrace : testing::Test {
  using Is = abi::EventKind;
  using Op = abi::CollectiveOp;
  using Step = abi::EpochStep;
  static constexpr uint64_t World = 1, Window = 2, FirstGroup = 3;
  struct Rank {
    ProcessBuilder &P;
    ThreadBuilder &Main;
    uint32_t Work;
    Time Last = 0;

    Rank &call(const char *Name, Time From, Time To, Is Kind = Is::Exit,
               std::vector<uint64_t> Fields = {}) {
      enter(Name, From);
      if (Kind != Is::Exit)
        Main.event(Kind == Is::Send || Kind == Is::Post ? From : To, Kind,
                   std::move(Fields));
      Main.exit(Last = To);
      return *this;
    }
    ThreadBuilder &enter(std::string_view Name, Time When) {
      const abi::Role Role = Name == "MPI_Init" || Name == "MPI_Finalize"
                                 ? abi::Role::Environment
                             : Name == "MPI_Comm_dup" ? abi::Role::Communicator
                             : Name == "MPI_Barrier"  ? abi::Role::Barrier
                                                      : abi::Role::PointToPoint;
      return Main.call(Last, When, Work)
          .enter(When, P.region(Name, abi::Paradigm::Mpi, Role));
    }
    Rank &send(Time From, Time To, uint64_t Peer, uint64_t Tag = 0) {
      return call("MPI_Send", From, To, Is::Send, {World, Peer, Tag, 8});
    }
    Rank &receive(Time From, Time To, uint64_t Peer, uint64_t Tag = 0) {
      return call("MPI_Recv", From, To, Is::Receive, {World, Peer, Tag, 8});
    }
    Rank &meet(Time From, Time To, Op Of, uint64_t RootPlusOne = 0,
               uint64_t Request = 0) {
      return call(
          "MPI_Any", From, To, Is::Collective,
          {static_cast<uint64_t>(Of), World, RootPlusOne, 0, 0, Request});
    }
    /// With the one rank `Peer`, if it is given.
    Rank &epoch(Time From, Time To, Step Of, int Peer = -1) {
      return call("MPI_Win_any", From, To, Is::Epoch,
                  {Window, 0, static_cast<uint64_t>(Of),
                   Peer < 0 ? 0 : FirstGroup + Peer});
    }
  };

  MpiTrace() {
    for (uint32_t Number = 0; Number < 3; ++Number) {
      ProcessBuilder &P = B.process();
      P.rank(Number, 3);
      abi::CommDef Def;
      Def.Id = Window;
      Def.Shape = abi::CommKind::Window;
      Def.Parent = World;
      P.define(Def);
      for (uint32_t Member = 0; Member < 3; ++Member)
        P.define(abi::CommDef{static_cast<uint32_t>(FirstGroup + Member),
                              abi::CommKind::Group,
                              0,
                              0,
                              {&Member, 1},
                              {},
                              abi::CommOrigin::FromMembers,
                              0,
                              {},
                              {}});
      R.push_back({P, P.thread().enter(0, P.region("solve")),
                   P.region("work" + std::to_string(Number))});
    }
  }
  Trace finish(Time End = 1000) {
    for (Rank &Each : R) {
      Each.Main.call(Each.Last, End, Each.Work).exit(End);
      Each.P.exit(End);
    }
    return B.write();
  }
  static Lines waitsOf(const Trace &T, const Selection &Only = {}) {
    return rowsOf(T, "waitstates",
                  {"kind", "function", "rank", "wait_s", "caused_by_rank",
                   "caused_by_function"},
                  Only);
  }
  Lines waits() { return waitsOf(finish()); }
  void meetAll(Op Of, uint64_t RootPlusOne = 0) {
    R[0].meet(100, 510, Of, RootPlusOne);
    R[1].meet(500, 510, Of, RootPlusOne);
    R[2].meet(300, 510, Of, RootPlusOne);
  }

  TraceBuilder B;
  std::deque<Rank> R;
};

} // namespace instr

#endif
