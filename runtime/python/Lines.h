// Turns an instruction of a code object into its function, file and line.
#ifndef INSTR_RUNTIME_PYTHON_LINES_H
#define INSTR_RUNTIME_PYTHON_LINES_H

#include "runtime/python/Layouts.h"
#include "runtime/python/Memory.h"
#include "runtime/sampling/Locations.h"

namespace instr::rt::python {

/// `Instruction` counts from 0, in the two-byte units of bytecode. The result
/// is null if the code object makes no sense.
ScriptLine *lineAt(const Layout &Offsets, Memory &From, uintptr_t Code,
                   intptr_t Instruction);

} // namespace instr::rt::python

#endif
