#include "runtime/kokkos/Attach.h"

#include "runtime/core/BinaryFile.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/dispatch/Loader.h"
#include "runtime/kokkos/Callbacks.h"
#include "runtime/sampling/Stacks.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>

namespace instr::rt::kokkos {

namespace {

/// Releases since 3.7 read both, and those before only the old one.
constexpr std::string_view ToolVariable = "KOKKOS_TOOLS_LIBS",
                           OldToolVariable = "KOKKOS_PROFILE_LIBRARY";

char *(*RealGetenv)(const char *);
/// The module that has asked for a tool, and the library that it has opened.
std::atomic<const Module *> Kokkos;
void *Tool;

/// Kokkos has no symbol that tells its release or options, and may have no
/// symbols at all. But its messages tell.
bool hasText(const Module &M, std::string_view Text) {
  // Some linkers put constants with the code.
  const bool AreApart = std::ranges::any_of(M.Segments, [](const auto &Each) {
    return Each.p_type == PT_LOAD && Each.p_flags == PF_R;
  });
  return std::ranges::any_of(M.Segments, [&](const ElfW(Phdr) & Segment) {
    return Segment.p_type == PT_LOAD &&
           Segment.p_flags == (AreApart ? PF_R : PF_R | PF_X) &&
           memmem(reinterpret_cast<const void *>(M.Bias + Segment.p_vaddr),
                  Segment.p_filesz, Text.data(), Text.size());
  });
}

bool namesToolAsArgument() {
  constexpr size_t Longest = 2 << 20;
  auto *Buffer = static_cast<char *>(mapMemory(Longest));
  if (!Buffer)
    return false;
  const std::string_view Command =
      File("/proc/self/cmdline", O_RDONLY).read(Buffer, Longest);
  const bool Names = Command.find("--kokkos-tools-lib") != Command.npos;
  unmapMemory(Buffer, Longest);
  return Names;
}

/// Kokkos drops the callbacks that a program has set when it loads a tool.
bool hasProgramsCallbacks(const Module &M) {
  const BinaryFile Binary(M);
  const auto *Query =
      Binary.definitionOf("_ZN6Kokkos5Tools20profileLibraryLoadedEv");
  return Query && reinterpret_cast<bool (*)()>(M.Bias + Query->st_value)();
}

/// Why a tool would change what the program does; empty if it would not.
std::string_view obstacleIn(const Module &M) {
  if (!hasText(M, "Unable to load KokkosP library"))
    return "this Kokkos was built without Kokkos_ENABLE_LIBDL";
  if (hasText(M, "KokkosP: Library Loaded"))
    return "this Kokkos would print a line for a tool; set "
           "KOKKOS_PROFILE_LIBRARY=libc.so.6 to accept that";
  if (hasProgramsCallbacks(M))
    return "the program has set callbacks of its own";
  return {};
}

/// A library for Kokkos to open as its tool, or null. Any that is loaded will
/// do, since the callbacks do not come from it.
char *offerTool(std::string_view Variable, const Module &Caller) {
  // Only Kokkos itself has this text, and not a program that reads its
  // variables too.
  if (!hasText(Caller, "Raised by Kokkos::initialize") &&
      !hasText(Caller, "KokkosP: Library Loaded"))
    return nullptr;
  Kokkos = &Caller;
  if (RealGetenv(ToolVariable.data()) && hasText(Caller, ToolVariable))
    return nullptr;
  if (RealGetenv(OldToolVariable.data()) || namesToolAsArgument() ||
      (Variable == OldToolVariable && hasText(Caller, ToolVariable)))
    return nullptr;
  const std::string_view Obstacle = obstacleIn(Caller);
  if (const Module *Core = findModule(__ehdr_start); Core && Obstacle.empty())
    return const_cast<char *>(Core->Name.data());
  char Buffer[200];
  TextBuilder Text(Buffer, sizeof Buffer);
  Text << "Kokkos's kernels and labels are not recorded, because " << Obstacle;
  define(abi::OmissionDef{Text.text()});
  return nullptr;
}

char *answerGetenv(const char *Name) {
  if (Name && (Name == ToolVariable || Name == OldToolVariable) &&
      isRecording() && !Tool) {
    const Internal Guard;
    const Module *Caller =
        moduleOfCode(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
    if (char *Offered = Caller ? offerTool(Name, *Caller) : nullptr)
      return Offered;
  }
  return RealGetenv(Name);
}

} // namespace

void watchEnvironment(const Module &M) {
  // If the executable has its own, such as a shell's, calls stay with that.
  if (void *Next = RealGetenv ? nullptr : dlsym(RTLD_NEXT, "getenv");
      Next && Next == dlsym(RTLD_DEFAULT, "getenv"))
    RealGetenv = reinterpret_cast<decltype(RealGetenv)>(Next);
  if (RealGetenv && isRecording() && M.mentions("dlopen") &&
      M.mentions("getenv"))
    M.redirect("getenv", reinterpret_cast<void *>(answerGetenv));
}

bool asksForCallback(void *Handle, const char *Symbol, const void *Caller) {
  // A tool may in turn look up the callbacks of another.
  const Module *From = Kokkos;
  if (!From || !From->contains(Caller) || !findCallback(Symbol) ||
      Handle == RTLD_DEFAULT || Handle == RTLD_NEXT)
    return false;
  if (!Tool)
    Tool = Handle;
  return Handle == Tool;
}

void *lookUpCallback(void *Handle, const char *Symbol) {
  const Internal Guard;
  const std::optional<Callback> Found = findCallback(Symbol);
  if (!Found)
    return nullptr;
  *Found->Next = dlsym(Handle, Symbol);
  dlerror();
  return Found->Ours;
}

} // namespace instr::rt::kokkos
