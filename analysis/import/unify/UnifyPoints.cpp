// Finds the functions of the instructions on sampled stacks, and the variables
// that threads have waited for.
#include "abi/Python.h"
#include "analysis/import/unify/Templates.h"
#include "analysis/import/unify/Unify.h"
#include "analysis/model/Names.h"

#include <algorithm>
#include <fmt/core.h>
#include <fnmatch.h>

namespace instr {

namespace {

/// Without what compilers append to the names of their copies and parts.
std::string stemOf(const std::string &Symbol) {
  return Symbol.substr(0, Symbol.find('.'));
}

/// What NumPy leaves its linear algebra to.
bool isBlas(const std::string &Module) {
  return isLibrary(Module, "lib@(*blas|lapack|blis|mkl_)*");
}

bool isFormatLibrary(const std::string &Module) {
  return isLibrary(Module, "lib@(hdf5*|*netcdf*|adios*|cgns|silo*|cfitsio|z|"
                           "zstd|lzma|bz2)") ||
         Module.find("-packages/h5py") != Module.npos;
}

bool isAllocator(const Region &R) {
  return !fnmatch("?(__GI_)?(__libc_|_int_|je_|tc_|mi_)@(malloc|calloc|realloc|"
                  "free|cfree|memalign|posix_memalign|aligned_alloc|valloc)",
                  R.Symbol.c_str(), FNM_EXTMATCH) ||
         !fnmatch("_Z@(nw|na|dl|da)*", R.Symbol.c_str(), FNM_EXTMATCH) ||
         isLibrary(R.Module, "lib@(je|tc|mi|tbb)malloc*");
}

} // namespace

void RegionUnifier::addPoints(const ProcessFiles &Files, Process &P) {
  ModulesById Modules;
  for (const abi::ModuleDef &Module : Files.Modules)
    Modules[Module.Id] = Module;
  P.Points.assign(1, NoPoint);
  for (const abi::LocationDef &At : Files.Locations) {
    const abi::ModuleDef &Module = Modules[At.Module];
    const auto Next =
        static_cast<PointRef>(PointIds.size() + ScriptPointIds.size());
    P.Points.push_back(
        At.Function.empty()
            ? PointIds
                  .try_emplace({std::string(Module.Path),
                                std::string(Module.BuildId), At.Address},
                               Next)
                  .first->second
            : ScriptPointIds.try_emplace(scriptPositionOf(Files, At), Next)
                  .first->second);
  }
  for (const abi::HeapSiteDef &Def : Files.HeapSites) {
    HeapSite New{
        {}, Def.Bytes, Def.Blocks, std::min(Def.Bytes, Def.BytesAtPeak)};
    for (const uint32_t Location : Def.Stack)
      New.Stack.push_back(P.Points[Location]);
    std::ranges::reverse(New.Stack);
    P.Heap.push_back(std::move(New));
  }
  P.Objects.resize(1);
  for (const abi::SyncObjectDef &Def : Files.SyncObjects)
    P.Objects.push_back(
        {Def.Type, Def.Address,
         Def.Module ? Binaries.variableAt(Modules[Def.Module], Def.Offset) : "",
         P.Points[Def.Creator]});
}

/// The same one as for its recorded calls, if it has any.
SiteRef RegionUnifier::siteOfFunction(const std::string &Module,
                                      const CodeScope &Scope) {
  const std::string Stem = stemOf(Scope.Symbol);
  for (const std::string &Symbol : {Scope.Symbol, Stem}) {
    const auto [First, Last] = FunctionSites.equal_range({Module, Symbol});
    // Static functions may share a name.
    for (auto Next = First; Next != Last; ++Next)
      if (const std::string &File = Into.Sites[Next->second].File;
          File.empty() || Scope.OwnFile.empty() || !Scope.IsLocal ||
          baseName(File) == baseName(Scope.OwnFile))
        return Next->second;
  }
  Site New;
  New.Module = Module;
  New.File = Scope.OwnFile;
  New.Line = Scope.OwnLine;
  New.Position = New.Line ? fmt::format("{}:{}", baseName(New.File), New.Line)
                          : baseName(Module);
  const std::string Name =
      !Stem.empty() ? functionName(Stem, New.File)
                    : fmt::format("[{}]", Module.empty() ? "unknown code"
                                                         : baseName(Module));
  const SiteRef Id =
      addSite(New, {Name, Stem, abi::Paradigm::User, abi::Role::Function,
                    New.File, New.Line, New.Line, Module});
  FunctionSites.insert({{Module, Stem}, Id});
  return Id;
}

void RegionUnifier::resolvePoints() {
  Into.Points.resize(PointIds.size() + ScriptPointIds.size());
  for (SiteRef Id{}; !Into.Points.empty() && Id < Into.Sites.size(); ++Id)
    if (const Region &R = Into.regionOf(Id);
        R.Role == abi::Role::Function && !R.Symbol.empty())
      FunctionSites.insert({{Into.Sites[Id].Module, R.Symbol}, Id});
  const auto Special = [&](const char *Name) {
    return addSite({}, {Name, Name, abi::Paradigm::User, abi::Role::Function,
                        "", 0, 0, ""});
  };
  if (!Into.Points.empty()) {
    Into.OwnSite = Special("[instr]");
    Into.IdleSite = Special("[idle OpenMP threads]");
  }
  resolveNativePoints();
  resolveScriptPoints();
  markRuntimes();
  nameMainPrograms();
  Into.BinaryNotes = Binaries.notes();
}

/// Nothing says where an inlined function begins, so its first sampled line
/// stands for that.
void RegionUnifier::lowerFirstLine(const CodePoint::Scope &Sampled) {
  Site &Function = Into.Sites[Sampled.Site];
  if (Sampled.File != Function.File ||
      (Function.Line && Function.Line <= Sampled.Line))
    return;
  Into.Regions[Function.Region].Line = Function.Line = Sampled.Line;
  Function.Position =
      fmt::format("{}:{}", baseName(Function.File), Function.Line);
}

void RegionUnifier::resolveNativePoints() {
  for (const auto &[Key, Id] : PointIds) {
    const auto &[Module, BuildId, Address] = Key;
    CodePoint &Point = Into.Points[Id];
    Point.IsOwn = baseName(Module).starts_with("libinstr-");
    if (Point.IsOwn) {
      Point.Scopes = {{Into.OwnSite, "", 0}};
      continue;
    }
    CodeExtent Found = Binaries.scopesAt({0, Module, BuildId}, Address);
    const std::string &Symbol = Found.Scopes.back().Symbol;
    Point.IsOutlined = Symbol.find(".omp_") != std::string::npos ||
                       Symbol.find("._omp_fn.") != std::string::npos;
    Point.IsKernel = liftUsersScope(Found.Scopes);
    for (const CodeScope &Scope : Found.Scopes)
      Point.Scopes.push_back(
          {siteOfFunction(Module, Scope), Scope.File, Scope.Line});
    if (Point.IsKernel)
      lowerFirstLine(Point.Scopes.back());
    Point.Binary = Found.Binary;
    Point.BuildId = BuildId;
    Point.Address = Address;
    Point.Start = Found.Start;
    Point.Size = Found.Size;
    Point.Code = Binaries.instructionAt({0, Module, BuildId}, Address);
  }
}

void RegionUnifier::resolveScriptPoints() {
  for (const auto &[At, Id] : ScriptPointIds) {
    // A script is its own module.
    Site New;
    New.Module = New.File = At.File;
    New.Line = At.FirstLine;
    New.Position = fmt::format("{}:{}", baseName(At.File), At.FirstLine);
    const SiteRef Function =
        addSite(New, {At.Function, At.Function, abi::Paradigm::User,
                      abi::Role::Function, At.File, At.FirstLine, At.FirstLine,
                      At.File});
    Into.Points[Id].Scopes = {{Function, At.File, At.Line}};
    Into.Points[Id].IsScript = true;
  }
}

void RegionUnifier::markRuntimes() {
  const bool HasScripts = !ScriptPointIds.empty();
  for (Site &Each : Into.Sites) {
    const Region &R = Into.Regions[Each.Region];
    if (R.Role != abi::Role::Function)
      continue;
    const bool IsScript = !Each.File.empty() && Each.Module == Each.File;
    const bool IsProgram =
        isSystemPath(Each.Module) &&
        std::ranges::count(Into.Processes, Each.Module, &Process::Program);
    Each.IsInRuntime = isRuntimeLibrary(Each.Module) ||
                       (HasScripts && (abi::isPythonRuntime(Each.Module) ||
                                       isBlas(Each.Module)));
    Each.IsInTemplateLibrary =
        !IsScript && isInTemplateLibrary(R.Symbol, Each.File);
    Each.ServesCaller =
        Each.IsInRuntime || Each.IsInTemplateLibrary ||
        (!IsScript &&
         (isSystemPath(Each.File) || R.Symbol == "_start" ||
          R.Symbol.starts_with("_ZNSt") || R.Symbol.starts_with("_ZSt") ||
          R.Symbol.starts_with("_ZNKSt") || R.Name.starts_with("__gthread_")));
    Each.IsInFormatLibrary = isFormatLibrary(Each.Module);
    Each.IsAllocator = isAllocator(R);
    Each.IsSystem =
        Each.ServesCaller || (isSystemPath(Each.Module) && !IsProgram);
  }
}

} // namespace instr
