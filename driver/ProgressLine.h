// Shows on a terminal how far a long report or export has come.
#ifndef INSTR_DRIVER_PROGRESSLINE_H
#define INSTR_DRIVER_PROGRESSLINE_H

#include "analysis/model/Progress.h"

#include <future>
#include <thread>

namespace instr {

/// From its first second on, keeps one line on stderr up to date, and erases it
/// at the end. Nothing else may write to the terminal while it lives.
class ProgressLine {
public:
  explicit ProgressLine(bool IsWanted = true);
  ProgressLine(const ProgressLine &) = delete;
  ProgressLine &operator=(const ProgressLine &) = delete;
  ~ProgressLine();

private:
  std::promise<void> Done;
  std::thread Painter;
};

} // namespace instr

#endif
