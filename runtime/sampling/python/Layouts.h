// Where each release of CPython keeps what a call stack is read from, on 64-bit
// Linux. The numbers are offsets in bytes, and test/python/Inputs/layout.c
// prints a row from a release's headers.
#ifndef INSTR_RUNTIME_SAMPLING_PYTHON_LAYOUTS_H
#define INSTR_RUNTIME_SAMPLING_PYTHON_LAYOUTS_H

#include <cstdint>

namespace instr::rt::python {

struct Layout {
  /// The N of 3.N, and whether it is the build without the GIL.
  uint8_t Minor, IsFreeThreaded;
  /// In a thread state: its innermost frame, or in 3.11 and 3.12 the `cframe`
  /// that has that.
  uint8_t Frame;
  /// In a frame. `Instruction` is an offset up to 3.10, and then a pointer.
  uint8_t Previous, Code, Instruction, Owner;
  /// In a code object.
  uint8_t Name, File, FirstLine, LineTable, FirstTraceable, Bytecode;
  /// The lowest bit of `kind` in a string's `state`.
  uint8_t KindBit;

  /// The size of what every object begins with. Its last word is the type.
  unsigned header() const { return IsFreeThreaded ? 32 : 16; }
  /// Where the contents of a `bytes` begin.
  unsigned bytesStart() const { return header() + 16; }
};

// clang-format off
inline constexpr Layout Layouts[] = {
    { 6, 0, 24, 24, 32, 120,  0, 104,  96, 36, 112,   0,   0, 2},
    { 7, 0, 24, 24, 32, 104,  0, 104,  96, 36, 112,   0,   0, 2},
    { 8, 0, 24, 24, 32, 104,  0, 112, 104, 40, 120,   0,   0, 2},
    { 9, 0, 24, 24, 32, 104,  0, 112, 104, 40, 120,   0,   0, 2},
    {10, 0, 24, 24, 32,  96,  0, 112, 104, 40, 120,   0,   0, 2},
    {11, 0, 56, 48, 32,  56, 69, 128, 112, 72, 136, 168, 184, 2},
    {12, 0, 56,  8,  0,  56, 70, 128, 112, 68, 136, 176, 192, 2},
    {13, 0, 72,  8,  0,  56, 70, 128, 112, 68, 136, 184, 200, 2},
    {13, 1, 72,  8,  0,  56, 70, 144, 128, 84, 152, 200, 216, 2},
    {14, 0, 72,  8,  0,  56, 74, 128, 112, 68, 136, 192, 208, 2},
    {14, 1, 72,  8,  0,  56, 78, 144, 128, 84, 152, 208, 232, 8},
    {15, 0, 72,  8,  0,  56, 74, 128, 112, 68, 136, 192, 208, 2},
};
// clang-format on

} // namespace instr::rt::python

#endif
