// Runs XRay's flight recorder for Peers.c, with no call too short to keep.
#include <cstdlib>
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>

extern "C" [[clang::xray_never_instrument]] void startXRay() {
  if (__xray_log_select_mode("xray-fdr") != XRAY_REGISTRATION_OK ||
      __xray_log_init_mode(
          "xray-fdr", "func_duration_threshold_us=0:buffer_size=65536:buffer_"
                      "max=256:grace_period_ms=0") != XRAY_LOG_INITIALIZED ||
      __xray_patch() != SUCCESS)
    abort();
}

extern "C" [[clang::xray_never_instrument]] void flushXRay() {
  if (__xray_log_finalize() != XRAY_LOG_FINALIZED ||
      __xray_log_flushLog() != XRAY_LOG_FLUSHED)
    abort();
}
