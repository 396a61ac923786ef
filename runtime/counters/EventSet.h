// Makes a PAPI event set of a list of names, for the adapter and for the check
// before a run.
#ifndef INSTR_RUNTIME_COUNTERS_EVENTSET_H
#define INSTR_RUNTIME_COUNTERS_EVENTSET_H

#include <algorithm>
#include <papi.h>
#include <string_view>

namespace instr::rt {

inline const char *explainPapi(int Error) {
  const char *Text = PAPI_strerror(Error);
  return Text ? Text : "PAPI cannot be started";
}

/// Returns PAPI's error code, and then `Refused` is the name that caused it.
inline int makeEventSet(std::string_view Names, int &Set,
                        std::string_view &Refused) {
  int Error = PAPI_create_eventset(&Set);
  while (!Error && !Names.empty()) {
    Refused = {Names.data(), std::min(Names.find(','), Names.size())};
    Names.remove_prefix(std::min(Refused.size() + 1, Names.size()));
    char Name[PAPI_HUGE_STR_LEN] = {};
    std::copy_n(Refused.data(), std::min(Refused.size(), sizeof Name - 1),
                Name);
    Error = PAPI_add_named_event(Set, Name);
  }
  return Error;
}

} // namespace instr::rt

#endif
