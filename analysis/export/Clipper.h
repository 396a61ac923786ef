// Cuts one thread's nested records to a window of time, so that they still
// balance: what is open at an edge begins or ends there.
#ifndef INSTR_ANALYSIS_EXPORT_CLIPPER_H
#define INSTR_ANALYSIS_EXPORT_CLIPPER_H

#include "analysis/model/Selection.h"

#include <functional>

namespace instr {

/// The caller clamps the times that it writes.
class Clipper {
public:
  explicit Clipper(const Selection &Only) : From(Only.From), To(Only.To) {}

  /// Calls `Write` now, or once the window begins, or never.
  void open(Time Now, auto Write) {
    if (!reach(Now))
      Early.emplace_back(Write);
    else if (Late || Now > To)
      ++Late;
    else
      Write();
  }

  /// Whether the innermost open record was written, and so needs its end.
  bool close(Time Now) {
    if (!reach(Now)) {
      if (!Early.empty())
        Early.pop_back();
      return false;
    }
    if (!Late)
      return true;
    --Late;
    return false;
  }

  /// Whether to write a record that opens nothing.
  bool admits(Time Now) { return reach(Now) && Now <= To; }

private:
  bool reach(Time Now) {
    if (!HasBegun && Now >= From) {
      HasBegun = true;
      for (const std::function<void()> &Write : Early)
        Write();
      Early.clear();
    }
    return HasBegun;
  }

  Time From, To;
  bool HasBegun = false;
  /// What is open, and was opened before the window; and after it.
  std::vector<std::function<void()>> Early;
  size_t Late = 0;
};

} // namespace instr

#endif
