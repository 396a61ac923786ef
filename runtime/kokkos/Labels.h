// The regions of Kokkos's labels, and overhead control for them.
#ifndef INSTR_RUNTIME_KOKKOS_LABELS_H
#define INSTR_RUNTIME_KOKKOS_LABELS_H

#include "runtime/core/Regions.h"

namespace instr::rt::kokkos {

/// The region is defined at its first use; null if recording has stopped.
Region *labelled(abi::KokkosKind Kind, std::string_view Label,
                 std::string_view Space = {});

/// Counts a use of the label, and switches it off if those come too quickly.
bool isWorthRecording(Region &Label);

} // namespace instr::rt::kokkos

#endif
