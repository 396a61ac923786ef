// Turns an instruction of a code object into its function, file and line.
#ifndef INSTR_RUNTIME_SAMPLING_PYTHON_LINES_H
#define INSTR_RUNTIME_SAMPLING_PYTHON_LINES_H

#include "runtime/sampling/Locations.h"
#include "runtime/sampling/python/Layouts.h"
#include "runtime/sampling/python/Memory.h"

namespace instr::rt::python {

/// `Instruction` counts from 0, in the two-byte units of bytecode. The result
/// is null if the code object makes no sense.
ScriptLine *lineAt(const Layout &Offsets, Memory &From, uintptr_t Code,
                   intptr_t Instruction);

} // namespace instr::rt::python

#endif
