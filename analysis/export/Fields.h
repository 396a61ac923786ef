// A record's fields as people read them.
#ifndef INSTR_ANALYSIS_EXPORT_FIELDS_H
#define INSTR_ANALYSIS_EXPORT_FIELDS_H

#include "abi/Events.h"
#include "analysis/model/Trace.h"

namespace instr {

using NamedFields = std::vector<std::pair<std::string, std::string>>;

/// Names and values, without the fields that say nothing.
NamedFields describeFields(const Trace &T, const Process &P,
                           const abi::Event &E);

} // namespace instr

#endif
