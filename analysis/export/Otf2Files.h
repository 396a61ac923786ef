// Turns one process's calls on files into OTF2's I/O records.
#ifndef INSTR_ANALYSIS_EXPORT_OTF2FILES_H
#define INSTR_ANALYSIS_EXPORT_OTF2FILES_H

#include "abi/Events.h"
#include "analysis/export/Otf2Plan.h"

namespace instr {

/// Of an operation that stands for several calls: their number.
inline constexpr OTF2_AttributeRef CallsAttribute = 0;

/// The trace knows files, not descriptors. So each file of a process has one
/// handle, which exists for the whole run.
inline void writeFileCalls(OTF2_EvtWriter *Out, const Otf2Plan &Plan,
                           const Process &P,
                           const abi::event::FileCalls &Record, Time Began,
                           Time Now) {
  using Is = abi::FileOperation;
  if (Record.Operation == Is::Open || Record.Operation == Is::Meta)
    return;
  const OTF2_IoHandleRef Handle = Plan.FirstHandle[P.Rank] + Record.Path - 1;
  const OTF2_IoOperationMode Mode =
      Record.Operation == Is::Read    ? OTF2_IO_OPERATION_MODE_READ
      : Record.Operation == Is::Write ? OTF2_IO_OPERATION_MODE_WRITE
                                      : OTF2_IO_OPERATION_MODE_FLUSH;
  check(OTF2_EvtWriter_IoOperationBegin(Out, nullptr, Began, Handle, Mode,
                                        OTF2_IO_OPERATION_FLAG_NONE,
                                        Record.Bytes, 0));
  const std::unique_ptr<OTF2_AttributeList,
                        OTF2_ErrorCode (*)(OTF2_AttributeList *)>
      Attributes(OTF2_AttributeList_New(), OTF2_AttributeList_Delete);
  if (Record.Calls > 1)
    check(OTF2_AttributeList_AddUint64(Attributes.get(), CallsAttribute,
                                       Record.Calls));
  check(OTF2_EvtWriter_IoOperationComplete(Out, Attributes.get(), Now, Handle,
                                           Record.Bytes, 0));
}

} // namespace instr

#endif
