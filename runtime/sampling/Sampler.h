// Samples each thread's call stack on its CPU time.
#ifndef INSTR_RUNTIME_SAMPLING_SAMPLER_H
#define INSTR_RUNTIME_SAMPLING_SAMPLER_H

namespace instr::rt {

/// Whether samples and waits are recorded: not for a shell or a launcher, which
/// should leave nothing in a trace.
extern bool IsObserved;

/// For the calling thread, which has just started. Its timer goes when it ends.
void startSampling();

/// After libc may have installed its own handler for our signal.
void reclaimSignal();

} // namespace instr::rt

#endif
