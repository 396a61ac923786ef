// The renderers of a report.
#ifndef INSTR_ANALYSIS_RENDER_RENDER_H
#define INSTR_ANALYSIS_RENDER_RENDER_H

#include "analysis/views/Report.h"

namespace instr {

struct TextStyle {
  size_t Width = 120;
  bool Colour = false, Unicode = false;
};

std::string renderText(const Report &R, const TextStyle &Style);
/// The first table alone; the caller must show the notes some other way.
std::string renderCsv(const Report &R);
std::string renderJson(const Report &R);

} // namespace instr

#endif
