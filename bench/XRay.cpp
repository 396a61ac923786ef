// Runs XRay's flight recorder for Peers.c and XRayMessages.c, with no call too
// short to keep. XRAY_FDR_OPTIONS=buffer_max=N says how many buffers it has.
#include <cstdlib>
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>

extern "C" [[clang::xray_never_instrument]] void startXRay() {
  if (__xray_log_select_mode("xray-fdr") != XRAY_REGISTRATION_OK ||
      __xray_log_init_mode("xray-fdr",
                           "func_duration_threshold_us=0:buffer_size=65536:"
                           "grace_period_ms=0") != XRAY_LOG_INITIALIZED ||
      __xray_patch() != SUCCESS)
    abort();
}

extern "C" [[clang::xray_never_instrument]] void flushXRay() {
  if (__xray_log_finalize() != XRAY_LOG_FINALIZED ||
      __xray_log_flushLog() != XRAY_LOG_FLUSHED)
    abort();
}

// The linker puts this in place of XRay's own probe. That refuses the cycle
// counter where /sys does not give its frequency, as in many virtual machines,
// and XRay would then be charged for the slower clock_gettime.
extern "C" [[clang::xray_never_instrument]] bool
hasCycleCounter() asm("__wrap__ZN6__xray24probeRequiredCPUFeaturesEv");
bool hasCycleCounter() { return true; }
