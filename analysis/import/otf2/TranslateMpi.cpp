// The records of messages, collectives, one-sided operations and files.
#include "analysis/import/otf2/Translator.h"

namespace instr::otf2 {

namespace {

/// To instr a request of 0 is none.
uint64_t requestOf(uint64_t Id) { return Id + 1; }
/// Matching ids of file operations are apart from requests.
uint64_t requestOfFile(uint64_t Id) { return ~Id; }

/// By `OTF2_CollectiveOp`. The rest make or free something.
using Op = abi::CollectiveOp;
constexpr Op CollectiveOps[] = {Op::Barrier,
                                Op::Bcast,
                                Op::Gather,
                                Op::Gatherv,
                                Op::Scatter,
                                Op::Scatterv,
                                Op::Allgather,
                                Op::Allgatherv,
                                Op::Alltoall,
                                Op::Alltoallv,
                                Op::Alltoallw,
                                Op::Allreduce,
                                Op::Reduce,
                                Op::ReduceScatter,
                                Op::Scan,
                                Op::Exscan,
                                Op::ReduceScatterBlock};

bool makesHandle(uint64_t Operation) {
  return Operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE ||
         Operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE;
}

} // namespace

uint64_t Translator::useComm(uint32_t Comm) {
  const auto [Id, IsNew] = CommIds.try_emplace(Comm, P.Comms.size());
  if (const Communicator &C = T.Comms[Comm]; IsNew)
    P.Comms.push_back({Comm, C.Shape == abi::CommKind::Inter &&
                                 std::ranges::count(C.Members, P.Rank)});
  return Id->second;
}

uint64_t Translator::commOf(const std::map<uint32_t, uint32_t> &Ids,
                            uint64_t Id) {
  const auto Comm = Ids.find(Id);
  return Comm == Ids.end() ? 0 : useComm(Comm->second);
}

uint64_t Translator::peerOf(uint64_t Comm, uint64_t Peer) const {
  const GroupDef &Group = *Defs.Comms.at(Comm).Group;
  return Group.HasGlobalPeers
             ? std::ranges::find(Group.Members, Peer) - Group.Members.begin()
             : Peer;
}

void Translator::applyMpi(ThreadTranslation &S, const Record &R) {
  namespace event = abi::event;
  switch (R.Is) {
  case Kind::MpiSend:
  case Kind::MpiIsend:
  case Kind::MpiRecv:
  case Kind::MpiIrecv:
    return addMessage(S, R);
  case Kind::MpiIrecvRequest:
    Found.ReceivesWithoutEnd += !Posted.insert(R[0]).second;
    // Only its completion has the communicator, the sender and the tag.
    return S.put(event::Post{requestOf(R[0]), 1, abi::NotGiven, abi::NotGiven});
  case Kind::MpiIsendComplete:
    return S.put(event::Done{requestOf(R[0]), 0});
  case Kind::MpiRequestCancelled:
    Posted.erase(R[0]);
    return S.put(event::Cancelled{requestOf(R[0])});
  case Kind::MpiCollectiveEnd:
    return addCollective(S, R, 0);
  case Kind::NonBlockingCollectiveRequest: {
    auto &Ends = foresight().Collectives;
    if (const auto End = Ends.lower_bound(R[0]);
        End != Ends.end() && End->first == R[0])
      addCollective(S, Ends.extract(End).mapped(), requestOf(R[0]));
    return;
  }
  case Kind::NonBlockingCollectiveComplete:
    return S.put(event::Done{requestOf(R[5]), 0});
  default:
    applyOneSided(S, R);
    applyFiles(S, R);
  }
}

void Translator::addMessage(ThreadTranslation &S, const Record &R) {
  const uint64_t Comm = commOf(Known.Comms, R[1]);
  if (!Comm)
    return S.refuse("events of a communicator that is not defined");
  const uint64_t Request =
      R.Is == Kind::MpiIsend || R.Is == Kind::MpiIrecv ? requestOf(R[4]) : 0;
  if (R.Is == Kind::MpiIrecv)
    Posted.erase(R[4]);
  // EZTrace also writes the messages of MPI_PROC_NULL, which is negative.
  if (static_cast<int32_t>(R[0]) < 0)
    return S.put(abi::event::Cancelled{Request});
  const uint64_t Peer = peerOf(R[1], R[0]), Tag = R[2], Bytes = R[3];
  if (R.Is == Kind::MpiSend || R.Is == Kind::MpiIsend)
    S.put(abi::event::Send{Comm, Peer, Tag, Bytes, Request});
  else
    S.put(abi::event::Receive{Comm, Peer, Tag, Bytes, Request});
}

void Translator::addCollective(ThreadTranslation &S, const Record &R,
                               uint64_t Request) {
  const uint64_t Comm = commOf(Known.Comms, R[1]), Root = R[2];
  if (R[0] >= std::size(CollectiveOps)) {
    if (Comm && !Request && makesHandle(R[0]))
      S.put(abi::event::Await{abi::Awaited::Collective, Comm, 0, 0});
    return;
  }
  if (!Comm)
    return S.refuse("events of a communicator that is not defined");
  Op Operation = CollectiveOps[R[0]];
  // Only its name tells a neighbourhood collective from its namesake.
  if (Operation >= Op::Allgather && Operation <= Op::Alltoallw &&
      !S.Stack.empty() &&
      T.regionOf(S.Stack.back().Site).Name.find("eighbor_") !=
          std::string::npos)
    Operation = static_cast<Op>(static_cast<int>(Operation) -
                                static_cast<int>(Op::Allgather) +
                                static_cast<int>(Op::NeighborAllgather));
  S.put(abi::event::Collective{
      Operation, Comm,
      Root == OTF2_COLLECTIVE_ROOT_SELF         ? abi::RootIsSelf
      : Root >= OTF2_COLLECTIVE_ROOT_THIS_GROUP ? abi::NotGiven
                                                : peerOf(R[1], Root) + 1,
      R[3], R[4], Request, 0});
}

void Translator::applyOneSided(ThreadTranslation &S, const Record &R) {
  namespace event = abi::event;
  using abi::AccessForm;
  using abi::EpochStep;
  if (R.Is < Kind::RmaPut || R.Is > Kind::RmaGroupSync)
    return;
  // Score-P has windows for devices and for SHMEM too.
  const uint64_t Window =
      commOf(Known.Windows, R.Is == Kind::RmaCollectiveEnd ? R[2]
                            : R.Is == Kind::RmaGroupSync   ? R[1]
                                                           : R[0]);
  if (!Window || S.Stack.empty())
    return;
  if (R.Is == Kind::RmaPut)
    return S.put(event::Access{Window, R[1], AccessForm::Put, R[2], 0, 0});
  if (R.Is == Kind::RmaGet)
    return S.put(event::Access{Window, R[1], AccessForm::Get, 0, R[2], 0});
  if (R.Is == Kind::RmaAtomic)
    return S.put(event::Access{Window, R[1],
                               R[2] == OTF2_RMA_ATOMIC_TYPE_ACCUMULATE
                                   ? AccessForm::Accumulate
                               : R[2] == OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP
                                   ? AccessForm::CompareAndSwap
                                   : AccessForm::GetAccumulate,
                               R[3], R[4], 0});
  if (R.Is == Kind::RmaCollectiveEnd)
    return R[0] == OTF2_COLLECTIVE_OP_BARRIER
               ? S.put(event::Epoch{Window, 0, EpochStep::Fence, 0})
           : makesHandle(R[0]) ? S.put(event::Open{Window, 0, 0})
                               : S.put(event::Close{Window});
  // The record is the same for all four steps of an epoch.
  const std::string &Call = T.regionOf(S.Stack.back().Site).Name;
  S.put(event::Epoch{Window, 0,
                     Call == "MPI_Win_start"      ? EpochStep::StartAccess
                     : Call == "MPI_Win_complete" ? EpochStep::EndAccess
                     : Call == "MPI_Win_post"     ? EpochStep::Expose
                                                  : EpochStep::EndExposure,
                     commOf(Known.Groups, R[2])});
}

void Translator::applyFiles(ThreadTranslation &S, const Record &R) {
  namespace event = abi::event;
  using abi::FileOperation;
  if (R.Is < Kind::IoCreateHandle || R.Is > Kind::IoOperationComplete ||
      !Defs.Handles.contains(R[0]))
    return;
  // EZTrace gives every handle a communicator.
  const bool IsInMpi =
      !S.Stack.empty() &&
      T.regionOf(S.Stack.back().Site).Paradigm == abi::Paradigm::Mpi;
  const uint64_t MpiFile = IsInMpi ? commOf(Known.Files, R[0]) : 0;
  const auto AddCall = [&](FileOperation Operation, uint64_t Bytes,
                           uint64_t Calls = 1) {
    const auto [Path, IsNew] = PathIds.try_emplace(R[0], P.Paths.size());
    if (IsNew)
      P.Paths.push_back(Defs.Handles.at(R[0]).Name);
    if (!S.Stack.empty() && S.Stack.back().Is == Open::Call &&
        T.regionOf(S.Stack.back().Site).Paradigm == abi::Paradigm::Files)
      S.put(event::FileCalls{Path->second, Operation, Calls, Bytes});
  };
  if (R.Is == Kind::IoCreateHandle)
    return MpiFile ? S.put(event::Open{MpiFile, 0, 0})
                   : AddCall(FileOperation::Open, 0);
  if (R.Is == Kind::IoDestroyHandle)
    return MpiFile ? S.put(event::Close{MpiFile})
                   : AddCall(FileOperation::Meta, 0);
  if (R.Is == Kind::IoOperationBegin) {
    S.FileOperations[{R[0], R[4]}] = R;
    return;
  }
  const bool IsIssued = R.Is == Kind::IoOperationIssued;
  const uint64_t Id = IsIssued ? R[1] : R[2], Bytes = IsIssued ? 0 : R[1];
  const auto Begun = S.FileOperations.find({R[0], Id});
  if (Begun == S.FileOperations.end())
    return MpiFile ? S.put(event::Done{requestOfFile(Id), Bytes}) : void();
  const uint64_t Mode = Begun->second[1], Flags = Begun->second[2],
                 Asked = Begun->second[3];
  if (MpiFile || !IsIssued)
    S.FileOperations.erase(Begun);
  if (MpiFile && Mode != OTF2_IO_OPERATION_MODE_FLUSH)
    S.put(event::Io{MpiFile, Mode == OTF2_IO_OPERATION_MODE_WRITE,
                    (Flags & OTF2_IO_OPERATION_FLAG_COLLECTIVE) != 0, Asked,
                    Bytes, IsIssued ? requestOfFile(Id) : 0, 0});
  else if (!MpiFile && !IsIssued)
    AddCall(Mode == OTF2_IO_OPERATION_MODE_READ    ? FileOperation::Read
            : Mode == OTF2_IO_OPERATION_MODE_WRITE ? FileOperation::Write
                                                   : FileOperation::Sync,
            Bytes == OTF2_UNDEFINED_UINT64 ? 0 : Bytes, R[3]);
}

} // namespace instr::otf2
