// Changes to a trace's image that leave its records well formed.
#ifndef INSTR_TEST_FUZZ_MUTATIONS_H
#define INSTR_TEST_FUZZ_MUTATIONS_H

#include <random>
#include <string>

namespace instr::fuzz {

/// Adds, drops, repeats or changes an event, or changes a definition.
void mutateRecords(std::string &Image, std::mt19937 &Random);
/// Drops, repeats or moves a piece, or gives one of its bytes a small value.
void mutatePieces(std::string &Image, std::mt19937 &Random);

} // namespace instr::fuzz

#endif
