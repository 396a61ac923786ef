#include "runtime/core/ProcessFolder.h"

#include "abi/TuningVariables.h"
#include "runtime/core/Clock.h"
#include "runtime/core/Handlers.h"
#include "runtime/core/Losses.h"
#include "runtime/core/MappedFiles.h"
#include "runtime/core/Regions.h"
#include "runtime/core/StreamWriter.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace instr::rt {

namespace {

char Folder[PATH_MAX];
/// The last process to make a folder, which is this one or an ancestor: its
/// pid, and that folder's name.
uint32_t OpenedPid;
char OpenedName[NAME_MAX + 1];
constinit StreamWriter Definitions{};
abi::StreamHeader *Ancestors;

int createFolderIn(std::string_view Parent, std::string_view Host,
                   uint64_t Pid) {
  // One pid names several processes after an exec, or across containers.
  for (uint64_t Serial = 0;; ++Serial) {
    TextBuilder(Folder, sizeof Folder) << Parent << "/" << abi::ProcessPrefix
                                       << Host << "-" << Pid << "-" << Serial;
    const long Result = sys(SYS_mkdirat, AT_FDCWD, Folder, 0777);
    if (Result != -EEXIST)
      return static_cast<int>(-Result);
  }
}

int createFolder(std::string_view Host, uint64_t Pid) {
  // The stage is removed when the command ends, which a process may outlive.
  const int Error =
      stageFolder().empty() ? ENOENT : createFolderIn(stageFolder(), Host, Pid);
  return Error == ENOENT ? createFolderIn(traceFolder(), Host, Pid) : Error;
}

/// Leaves an empty file in the place of the folder, whose name gives the errno.
/// It takes no disk block, so even a full disk may allow it.
int leaveFailure(int Errno) {
  char *End = Folder + strlen(Folder);
  TextBuilder(End, std::end(Folder) - End) << abi::FailureInfix << Errno;
  sys(SYS_mknodat, AT_FDCWD, Folder, S_IFREG | 0666, 0);
  return Errno;
}

std::string_view tuningSettings() {
  static char Kept[2048];
  size_t Used = 0;
  for (char **Entry = environ; Entry && *Entry; ++Entry)
    if (const size_t Size = strlen(*Entry) + 1;
        Used + Size <= sizeof Kept &&
        std::ranges::count(abi::TuningVariables,
                           std::string_view(*Entry, strcspn(*Entry, "=")))) {
      memcpy(Kept + Used, *Entry, Size);
      Used += Size;
    }
  return {Kept, Used};
}

void defineProcess(std::string_view Host, uint32_t Pid) {
  // Not on the stack, which may be small.
  static char BootId[36], Directory[PATH_MAX], Command[16384];
  abi::ProcessDef Def = describeStart();
  Def.Pid = Pid;
  Def.ParentPid = static_cast<uint32_t>(sys(SYS_getppid));
  Def.Host = Host;
  Def.BootId = File("/proc/sys/kernel/random/boot_id", O_RDONLY)
                   .read(BootId, sizeof BootId);
  if (sys(SYS_getcwd, Directory, sizeof Directory) > 0)
    Def.Folder = Directory;
  Def.Command =
      File("/proc/self/cmdline", O_RDONLY).read(Command, sizeof Command);
  Def.ClockPicoseconds = measureClock();
  // As measured on the machine of docs/performance.md.
  Def.Costs = {.Function = 7, .Api = 50, .Folding = 3};
  Def.Ancestor = OpenedName;
  Def.Inherited = regionCount();
  Def.Processor = arch::processorName();
  Def.Settings = tuningSettings();
  define(Def);
}

/// Returns 0 or an errno.
int createProcess() {
  static utsname System;
  sys(SYS_uname, &System);
  std::replace(System.nodename, std::end(System.nodename), '/', '_');
  const auto Pid = static_cast<uint32_t>(sys(SYS_getpid));
  if (const int Error = createFolder(System.nodename, Pid))
    return leaveFailure(Error);
  catchFaults();
  if (const int Error = Definitions.create(Folder, abi::DefinitionsFile, 0)) {
    sys(SYS_unlinkat, AT_FDCWD, Folder, AT_REMOVEDIR);
    return leaveFailure(Error);
  }
  defineProcess(System.nodename, Pid);
  OpenedPid = Pid;
  TextBuilder(OpenedName, sizeof OpenedName)
      << Folder + processFolder().rfind('/') + 1;
  defineInheritedModules();
  if (startedPaused())
    notePause();
  return 0;
}

} // namespace

bool openProcess() {
  INSTR_CHECK(holdsCritical());
  if (isRecording() && !Definitions.header())
    if (const int Error = createProcess())
      stopRecording(Error);
  return isRecording();
}

std::string_view processFolder() { return Folder; }

bool ownsProcessFolder() {
  return Definitions.header() && OpenedPid == sys(SYS_getpid);
}

void appendDefinition(const void *Data, size_t Size) {
  INSTR_CHECK(holdsCritical());
  // After a failure, a later definition would be read as the rest of this one.
  static const abi::StreamHeader *Failed;
  if (Failed == Definitions.header())
    return;
  if (const int Error = Definitions.append(Data, Size)) {
    Failed = Definitions.header();
    stopRecording(Error);
  }
}

void publishDefinitions() {
  INSTR_CHECK(holdsCritical());
  if (const int Error = Definitions.publish())
    stopRecording(Error);
}

abi::StreamHeader *definitionsHeader() { return Definitions.header(); }
abi::StreamHeader *ancestorsHeader() { return Ancestors; }
void keepDefinitionsOpen() { Definitions.keepDescriptor(); }
int sealDefinitions() { return Definitions.seal(); }

void forgetDefinitionsInChild() {
  if (abi::StreamHeader *Parents = Definitions.leaveToParent())
    Ancestors = Parents;
  if (const Critical Guard; Ancestors)
    noteMappedFile(Ancestors, MappingSize);
}

} // namespace instr::rt
