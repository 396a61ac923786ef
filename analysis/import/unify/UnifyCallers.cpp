// Finds the user's line for a site that serves many: an MPI call in mpi4py, or
// an OpenMP construct in a template.
#include "analysis/import/unify/Templates.h"
#include "analysis/import/unify/Unify.h"
#include "analysis/model/Names.h"

namespace instr {

namespace {

std::string nameOfTopLevel(const std::filesystem::path &File) {
  if (File.string().starts_with('<'))
    return File;
  // Every package has files of these names.
  const bool IsOfPackage =
      File.stem() == "__init__" || File.stem() == "__main__";
  const std::filesystem::path Package =
      IsOfPackage ? File.parent_path().filename() : "";
  return "<" + (Package / File.filename()).string() + ">";
}

} // namespace

ScriptPosition scriptPositionOf(const ProcessFiles &Files,
                                const abi::LocationDef &At) {
  std::string File(At.File);
  // Such as <string> is no path.
  if (!File.starts_with('<') && Files.Process)
    File = (std::filesystem::path(Files.Process->Folder) / File)
               .lexically_normal();
  // Python gives this name to the top level of every file.
  return {At.Function == "<module>" ? nameOfTopLevel(File)
                                    : std::string(At.Function),
          File, At.Line, At.FirstLine};
}

std::optional<RegionUnifier::UsersCall>
RegionUnifier::findUsersCall(const ProcessFiles &Files, ModulesById &Modules,
                             const Process &P, const abi::RegionDef &Def) {
  if (Def.Callers.empty())
    return std::nullopt;
  if (const uint32_t First = Def.Callers[0];
      First && !Files.Locations[First - 1].Function.empty()) {
    ScriptPosition At = scriptPositionOf(Files, Files.Locations[First - 1]);
    return UsersCall{At.Function, At.File, At.Line};
  }

  const auto IsLibrarys = [](const CodePosition &At) {
    return isInTemplateLibrary(At.Symbol, At.File) || isSystemPath(At.File);
  };
  const CodePosition Own = ownPosition(Def, Modules[Def.Module]);
  const bool KeepsOwn = !IsLibrarys(Own);
  if (KeepsOwn && lambdaArgumentOf(Own.Symbol).empty())
    return std::nullopt;
  for (const uint32_t Id : Def.Callers) {
    if (!Id)
      continue;
    const abi::LocationDef &At = Files.Locations[Id - 1];
    const abi::ModuleDef &Module = Modules[At.Module];
    if (Module.Path.empty() || isRuntimeLibrary(Module.Path) ||
        baseName(Module.Path).starts_with("libinstr-"))
      continue;
    const CodeExtent Found = Binaries.scopesAt(Module, At.Address);
    for (const CodeScope &Scope : Found.Scopes) {
      // An inlined template's name may lack its arguments.
      const bool IsOwn = Scope.File == Own.File &&
                         &Scope == Found.Scopes.data() &&
                         Scope.Line == Own.Line;
      if (!Scope.Line || IsOwn || IsLibrarys(Scope) ||
          !lambdaArgumentOf(Scope.Symbol).empty())
        continue;
      const std::string &Symbol = Scope.Symbol;
      return UsersCall{
          functionName(Symbol.substr(0, Symbol.find('.')), Scope.File),
          Scope.File, Scope.Line, KeepsOwn};
    }
  }
  // A worker's stack ends in the OpenMP runtime.
  const auto Team = Def.Team && Def.Team < P.Sites.size()
                        ? UsersCalls.find(P.Sites[Def.Team])
                        : UsersCalls.end();
  if (Team == UsersCalls.end())
    return std::nullopt;
  UsersCall OfTeam = Team->second;
  OfTeam.KeepsOwn = KeepsOwn;
  return OfTeam;
}

} // namespace instr
