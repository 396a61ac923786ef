// Totals of what MPI calls move. They mean what analysis/profiles/Traffic.cpp's
// do.
#ifndef INSTR_RUNTIME_CORE_FOLD_MESSAGES_H
#define INSTR_RUNTIME_CORE_FOLD_MESSAGES_H

#include "abi/Events.h"
#include "runtime/core/fold/Table.h"

namespace instr::rt::fold {

class MessageTotals {
public:
  bool reserve() { return UnderWay.reserve(); }
  /// `Site` is the region of the call that the record lies in.
  void add(Table &Into, const abi::Event &E, uint32_t Site);

private:
  struct Started {
    abi::EventKind Kind;
    uint32_t Site, Comm;
    /// For a file, the first is whether it writes.
    uint64_t Peer, Tag, Bytes;
  };
  /// `Count` is -1 to take a cancelled one back.
  static void countSend(Table &Into, const Started &Send, uint64_t Count);
  static void countIo(Table &Into, const Started &Io, uint64_t Bytes);
  Started take(uint64_t Request);

  IdMap<Started> UnderWay;
};

} // namespace instr::rt::fold

#endif
