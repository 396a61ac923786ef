// Joins a thread's recorded frames with its call stack, which also has the
// functions that are not recorded.
#ifndef INSTR_ANALYSIS_MODEL_CALLERS_H
#define INSTR_ANALYSIS_MODEL_CALLERS_H

#include "analysis/model/Selection.h"
#include "analysis/model/Visitor.h"

namespace instr {

/// The sites of the functions on the thread's last call stack that its
/// innermost recorded frame has called, outermost first. `Depth` says how many
/// of its frames count.
void unrecordedCalls(const Trace &T, const ThreadState &S, size_t Depth,
                     const Selection &How, std::vector<uint32_t> &Into);

/// The user's own functions that led to the thread's last call stack, innermost
/// first, each with its line.
std::vector<const CodePoint::Scope *> userCallers(const Trace &T,
                                                  const ThreadState &S);
/// Null if the point is wholly the system's.
const CodePoint::Scope *userScopeOf(const Trace &T, uint32_t Point);

} // namespace instr

#endif
