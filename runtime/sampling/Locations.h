// What the runtime keeps of the locations that stacks are made of.
#ifndef INSTR_RUNTIME_SAMPLING_LOCATIONS_H
#define INSTR_RUNTIME_SAMPLING_LOCATIONS_H

#include <cstdint>
#include <string_view>

namespace instr::rt {

/// The id is good only in that `Generation`.
struct LocationId {
  uint32_t Id, DefinedIn;
};

/// An instruction of an interpreted function. It is never freed.
struct ScriptLine {
  std::string_view Function, File;
  uint32_t Line, FirstLine;
  /// It is in the language's own library.
  bool IsOfRuntime;
  LocationId Location{};
};

/// 0 if recording has stopped.
uint32_t locationOfLine(ScriptLine &Line);

} // namespace instr::rt

#endif
