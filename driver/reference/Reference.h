// What is generated from the commands' syntax and the API tables.
#ifndef INSTR_DRIVER_REFERENCE_REFERENCE_H
#define INSTR_DRIVER_REFERENCE_REFERENCE_H

#include "driver/support/Arguments.h"

namespace instr {

struct Reference {
  Syntax Main;
  std::vector<std::pair<std::string, Syntax>> Commands;
};

std::string markdownPage(const Reference &All);
std::string manPage(const Reference &All);
std::string bashCompletion(const Reference &All);

} // namespace instr

#endif
