#include "driver/crew/Sharing.h"

#include "driver/crew/Module.h"
#include "driver/run/TraceFolder.h"
#include "driver/support/System.h"

#include <dlfcn.h>
#include <unistd.h>

namespace instr {

Option Sharing::option() {
  return {"alone", "",
          "under mpirun or srun, do not share the work with the other ranks",
          [this](auto &) { IsAlone = true; }};
}

int Sharing::run(const std::function<int()> &Work) const {
  const std::optional<LaunchedRank> Launched = detectLauncher();
  if (IsAlone || !Launched)
    return Work();
  // Open MPI speaks PMIx, and MPICH speaks PMI.
  const bool IsOpenMpi = getenv("OMPI_COMM_WORLD_RANK") || getenv("PMIX_RANK");
  std::string Size =
      environment(IsOpenMpi ? "OMPI_COMM_WORLD_SIZE" : "PMI_SIZE");
  if (Size.empty())
    Size = environment("SLURM_STEP_NUM_TASKS");
  if (Size == "1")
    return Work();
  const std::string Path =
      runtimeLibrary().parent_path() /
      (IsOpenMpi ? "libinstr-crew-openmpi.so" : "libinstr-crew-mpich.so");
  void *Module = dlopen(Path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  const auto Join = Module ? reinterpret_cast<decltype(&instrJoinCrew)>(
                                 dlsym(Module, "instrJoinCrew"))
                           : nullptr;
  const auto Leave = Join ? reinterpret_cast<decltype(&instrLeaveCrew)>(
                                dlsym(Module, "instrLeaveCrew"))
                          : nullptr;
  const std::string Missing =
      Leave ? "its MPI does not suit the launcher" : dlerror();
  Crew *Joined = Leave ? Join() : nullptr;
  if (!Joined || Joined->Size == 1) {
    if (Joined)
      Leave();
    if (Launched->Rank != "0")
      return 0;
    say("warning: rank 0 works alone: " + Missing);
    return Work();
  }
  Crew::Current = Joined;
  try {
    const int Status = Work();
    Crew::Current = nullptr;
    Leave();
    return Status;
  } catch (...) {
    // The launcher ends all ranks when one fails. So an error that the leader
    // has too is told once.
    if (!Crew::leads())
      sleep(5);
    throw;
  }
}

} // namespace instr
