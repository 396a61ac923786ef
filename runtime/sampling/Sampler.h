// Samples each thread's call stack on its CPU time.
#ifndef INSTR_RUNTIME_SAMPLING_SAMPLER_H
#define INSTR_RUNTIME_SAMPLING_SAMPLER_H

#include <cstdint>
#include <ucontext.h>

namespace instr::rt {

/// Whether samples and waits are recorded: not for a shell or a launcher, which
/// should leave nothing in a trace.
extern bool IsObserved;

/// Sets `IsObserved`, and starts to sample the calling thread. It runs when the
/// runtime is loaded, or earlier if a library's constructor starts a thread.
void prepareSampling();

/// Starts to sample the calling thread, which is about to run its start
/// routine. Its timer goes when it ends.
void startSampling(const void *Routine);

/// Installs the sampler's handler again, after libc may have put its own in its
/// place.
void reclaimSignal();

/// memory/ defines this, which is called for each sample. Now and then it
/// writes the process's size and who has allocated it. It returns how much of
/// the sample's weight went to page faults.
uint64_t sampleMemory(const ucontext_t &Context, uint64_t Microseconds);

} // namespace instr::rt

#endif
