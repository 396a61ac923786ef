// The module with which EZTrace records the functions of Peers.c. Version 2.0
// has no hook for compilers, and intercepts the functions of shared libraries.
// Its headers are there only when the benchmark has unpacked them.
#if __has_include(<eztrace-lib/eztrace.h>)
#include <eztrace-lib/eztrace.h>
#include <eztrace-lib/eztrace_module.h>

#define CURRENT_MODULE peers
DECLARE_CURRENT_MODULE;

static void (*RealEmpty)(void);
static unsigned long (*RealWork)(unsigned long);

void empty(void) {
  FUNCTION_ENTRY;
  RealEmpty();
  FUNCTION_EXIT;
}

unsigned long work(unsigned long Value) {
  FUNCTION_ENTRY;
  const unsigned long Result = RealWork(Value);
  FUNCTION_EXIT;
  return Result;
}

// clang-format off
PPTRACE_START_INTERCEPT_FUNCTIONS(peers)
  INTERCEPT3("empty", RealEmpty)
  INTERCEPT3("work", RealWork)
PPTRACE_END_INTERCEPT_FUNCTIONS(peers)

static void start(void) {
  // clang-format on
  INSTRUMENT_FUNCTIONS(peers);
  if (eztrace_autostart_enabled())
    eztrace_start();
}

__attribute__((constructor)) static void announce(void) {
  EZT_REGISTER_MODULE(peers, "Peers.c", start, eztrace_stop);
}
#endif
