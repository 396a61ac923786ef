// A view's table as lines of text, for tests to compare with what they expect.
#ifndef INSTR_TEST_UNIT_VIEWROWS_H
#define INSTR_TEST_UNIT_VIEWROWS_H

#include "analysis/views/Views.h"

namespace instr {

using Lines = std::vector<std::string>;

/// The cells under `Keys`, with spaces between. Seconds become nanoseconds, and what is unknown or empty a dash.
Lines rowsOf(const Trace &T, std::string_view ViewName, const Lines &Keys,
             const Selection &Only = {}, std::string_view TableKey = "rows");

} // namespace instr

#endif
