// Joins a thread's recorded frames with its call stack, which also has the
// functions that are not recorded.
#ifndef INSTR_ANALYSIS_REPLAY_CALLERS_H
#define INSTR_ANALYSIS_REPLAY_CALLERS_H

#include "analysis/replay/Visitor.h"

namespace instr {

/// Which of the innermost functions count as their caller.
enum class Skipped : uint8_t { Nothing, Runtimes, System };

/// The sites of the functions on the thread's last call stack that its
/// innermost recorded frame has called, outermost first. `Depth` says how many
/// of its frames count.
void unrecordedCalls(const Trace &T, const ThreadState &S, size_t Depth,
                     bool Inlined, Skipped Skips, std::vector<SiteRef> &Into);

/// A function; and if the line in it is known, the point and the scope that
/// have that.
struct Caller {
  SiteRef Site = NoSite;
  PointRef Point = NoPoint;
  uint32_t Scope = 0;
  auto tied() const { return std::tie(Site, Point, Scope); }
};

/// Its file and line: those of the call, or else of the function.
std::pair<std::string, uint32_t> positionOf(const Trace &T, const Caller &Of);

/// Each as "solve at heat.c:31".
std::vector<std::string> describeFrames(const Trace &T,
                                        const std::vector<Caller> &Path);

/// The user's own functions that led to the thread's last call stack, innermost
/// first.
std::vector<Caller> userCallers(const Trace &T, const ThreadState &S);
/// Whom a call on a file, an allocation or a page fault counts for: the
/// innermost function that is in no runtime and no library of file formats. It
/// has no site if there is none. The stack's outermost point comes first.
Caller responsibleCaller(const Trace &T, const std::vector<PointRef> &Stack);
/// The thread's frames also have a recorded function that ends in a tail call.
Caller responsibleCaller(const Trace &T, const ThreadState &S);
/// The function that it is inlined in, or else itself.
RegionRef enclosingRegion(const Trace &T, const Caller &Of);
/// Its name, also if it has no site.
std::string functionOf(const Trace &T, const Caller &Of);
/// It has no site if the point is wholly the system's.
Caller userCallerAt(const Trace &T, PointRef Point);

} // namespace instr

#endif
