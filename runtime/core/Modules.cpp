#include "runtime/core/Modules.h"

#include "runtime/core/Process.h"

#include <algorithm>
#include <climits>
#include <cstring>
#include <link.h>
#include <new>

namespace instr::rt {

namespace {

Module *Modules;

std::string_view findBuildId(uintptr_t Begin, size_t Size) {
  const auto Padded = [](size_t Bytes) { return (Bytes + 3) & ~size_t{3}; };
  for (size_t At = 0; At + sizeof(ElfW(Nhdr)) <= Size;) {
    const auto *Note = reinterpret_cast<const ElfW(Nhdr) *>(Begin + At);
    const char *Name = reinterpret_cast<const char *>(Note + 1);
    At += sizeof *Note + Padded(Note->n_namesz) + Padded(Note->n_descsz);
    if (At <= Size && Note->n_type == NT_GNU_BUILD_ID && Note->n_namesz == 4 &&
        memcmp(Name, "GNU", 4) == 0)
      return {Name + 4, Note->n_descsz};
  }
  return {};
}

struct Search {
  const void *Address;
  Module Found;
};

int describeIfWanted(dl_phdr_info *Info, size_t, void *Data) {
  const std::span Segments(Info->dlpi_phdr, Info->dlpi_phnum);
  Module M{};
  M.Bias = Info->dlpi_addr;
  M.Begin = UINTPTR_MAX;
  for (const ElfW(Phdr) & Segment : Segments)
    if (Segment.p_type == PT_LOAD) {
      M.Begin = std::min(M.Begin, M.Bias + Segment.p_vaddr);
      M.End = std::max(M.End, M.Bias + Segment.p_vaddr + Segment.p_memsz);
    }
  auto &Wanted = *static_cast<Search *>(Data);
  if (M.Begin > M.End || !M.contains(Wanted.Address))
    return 0;
  M.Name = Info->dlpi_name;
  for (const ElfW(Phdr) & Segment : Segments)
    if (Segment.p_type == PT_NOTE && M.BuildId.empty())
      M.BuildId = findBuildId(M.Bias + Segment.p_vaddr, Segment.p_memsz);
  Wanted.Found = M;
  return 1;
}

std::string_view absolutePath(std::string_view Name) {
  if (Name.empty())
    return programPath();
  static char Directory[PATH_MAX], Path[PATH_MAX];
  if (Name.front() == '/' || sys(SYS_getcwd, Directory, sizeof Directory) < 0)
    return Name;
  return keepText(
      (TextBuilder(Path, sizeof Path) << Directory << "/" << Name).text());
}

} // namespace

Module *findModule(const void *Address) {
  const Internal Outer;
  Search Wanted{Address, {}};
  if (!dl_iterate_phdr(describeIfWanted, &Wanted))
    return nullptr;
  Module &Found = Wanted.Found;

  const Critical Guard;
  for (Module *M = Modules; M; M = M->Next)
    if (M->Begin == Found.Begin && M->End == Found.End &&
        M->Name == Found.Name && M->BuildId == Found.BuildId)
      return M;
  void *Memory = allocateForever(sizeof(Module));
  if (!Memory)
    return nullptr;
  Found.Name = keepText(Found.Name);
  Found.Path = absolutePath(Found.Name);
  Found.BuildId = keepText(Found.BuildId);
  Found.Next = Modules;
  auto *New = new (Memory) Module(Found);
  keepOrder();
  return Modules = New;
}

Module *firstModule() { return Modules; }

} // namespace instr::rt
