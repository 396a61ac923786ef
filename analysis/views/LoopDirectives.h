// Finds OpenMP's worksharing loops in C, C++ and Fortran source.
#ifndef INSTR_ANALYSIS_VIEWS_LOOPDIRECTIVES_H
#define INSTR_ANALYSIS_VIEWS_LOOPDIRECTIVES_H

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace instr {

/// By the line of each `omp for` or `omp do`, from 1: the last line of its
/// loop.
std::map<uint32_t, uint32_t>
findLoopDirectives(const std::vector<std::string> &Lines);

} // namespace instr

#endif
