// One site may serve many lines of the user's: mpi4py makes all of a script's
// calls, and a template of Kokkos opens the regions of many kernels. Such a
// site has a variant for each, which is a site with regions of its own.
// Variants are told apart by call stacks, so sampling/ defines these functions.
#ifndef INSTR_RUNTIME_DISPATCH_VARIANTS_H
#define INSTR_RUNTIME_DISPATCH_VARIANTS_H

#include "runtime/dispatch/Site.h"

namespace instr::rt {

Variation variationOf(const abi::ApiFunction &Api, const Module *Owner);

/// The variant for the call under way, or the site itself.
Site &variantOf(Site &S);

/// Enough to get out of a library's templates, even where none is inlined.
using CallerList = std::array<uint32_t, 32>;
/// Adds to a site's definition what leads to the call under way, if a reader
/// may need that to find the user's line. `Def` then refers to `Room`.
void addCallers(const Site &S, abi::RegionDef &Def, CallerList &Room);

/// Needs a `Critical`.
void forgetVariantsOf(const Module &M);

} // namespace instr::rt

#endif
