// The parts of a process that --max-size has folded: the events that are kept,
// the totals, and a tail of events that are newer than those.
#ifndef INSTR_ANALYSIS_MODEL_FOLDING_H
#define INSTR_ANALYSIS_MODEL_FOLDING_H

#include "abi/Events.h"
#include "analysis/model/Selection.h"

namespace instr {

/// The selection, less the times at which a selected process's events are not
/// kept.
Selection withEvents(const Trace &T, Selection Only);
/// Totals can be selected only by rank.
bool usesTotals(const Trace &T, const Selection &Only);

/// A process that is folded, as one that has only its last events; and the
/// selection of those that the totals lack.
Process tailOf(const Process &P);
Selection pastTotals(const Process &P, Selection Only);

/// For a message, its envelope with the tag's class, and whether it is
/// received. For a collective, its communicator with no ranks. Else nothing.
std::optional<std::pair<Envelope, bool>>
channelOf(const Trace &T, const Process &P, const abi::Event &E);

} // namespace instr

#endif
