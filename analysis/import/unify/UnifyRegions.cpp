#include "abi/Api.h"
#include "analysis/import/unify/Unify.h"
#include "analysis/model/Names.h"

#include <fmt/core.h>

namespace instr {

using abi::Role;

namespace {

const char *constructName(Role Role) {
  switch (Role) {
  case Role::Parallel:
    return "parallel";
  case Role::Loop:
    return "for";
  case Role::Sections:
    return "sections";
  case Role::ImplicitBarrier:
    return "implicit barrier";
  case Role::Task:
    return "task";
  case Role::Reduction:
    return "reduction";
  case Role::Teams:
    return "teams";
  case Role::Distribute:
    return "distribute";
  case Role::Single:
    return "single";
  case Role::Masked:
    return "masked";
  case Role::Critical:
    return "critical";
  case Role::Ordered:
  case Role::LockWait:
    return "ordered";
  case Role::Atomic:
    return "atomic";
  case Role::Taskwait:
    return "taskwait";
  case Role::Taskgroup:
    return "taskgroup";
  case Role::Taskyield:
    return "taskyield";
  case Role::Taskloop:
    return "taskloop";
  case Role::Cancel:
    return "cancel";
  case Role::Copyprivate:
    return "copyprivate";
  default:
    return "barrier";
  }
}

std::string describePosition(const CodePosition &At, const std::string &Module,
                             uint64_t Address) {
  if (At.Line)
    return fmt::format("{}:{}", baseName(At.File), At.Line);
  if (!At.File.empty())
    return baseName(At.File);
  return Address ? fmt::format("{}+{:#x}", baseName(Module), Address)
                 : baseName(Module);
}

/// Without a line, the function that holds a call says more than its file does.
std::string describeCall(const CodePosition &At, const std::string &Position) {
  if (At.Line || At.Symbol.empty())
    return Position;
  const std::string Name =
      functionName(At.Symbol.substr(0, At.Symbol.find('.')), At.File);
  return Name.empty() ? Position : fmt::format("{} in {}", Position, Name);
}

/// A wait is named after the construct `Of` that it comes before.
Region construct(Role Role, const Site &At, abi::Role Of = Role::Function) {
  const bool Waits = Role == Role::LockWait;
  const std::string Name =
      fmt::format("!$omp {}{} @{}", constructName(Waits ? Of : Role),
                  Waits ? " wait" : "", At.Position);
  return {Name,
          Name,
          abi::Paradigm::OpenMP,
          Role,
          At.File,
          At.Line,
          At.Line,
          At.Module,
          Waits ? Of : Role::Function,
          0,
          /*IsConstruct=*/true,
          At.Caller};
}

Region labelOfKokkos(const abi::RegionDef &Def) {
  Region Label;
  Label.Name = Label.Symbol = Def.Name;
  // A kernel without a label goes by its functor's `typeid` name.
  const std::string Type = "typeinfo name for ";
  if (Def.Kokkos <= abi::KokkosKind::ParallelScan &&
      Def.Name.find_first_of("ZN123456789") == 0)
    if (const std::string Name = demangle("_ZTS" + Label.Symbol);
        Name.starts_with(Type))
      Label.Name = Name.substr(Type.size());
  Label.Role = Def.Role;
  Label.Kokkos = Def.Kokkos;
  Label.Space = Def.Space;
  return Label;
}

} // namespace

SiteRef RegionUnifier::addSite(Site New, Region Of) {
  // Static functions share a name, but not a file. With no file, the position
  // tells them apart.
  const bool ByPosition = Of.Role == Role::Function && Of.File.empty();
  // An annotation is known by its name, wherever a rank first makes it.
  const bool ByName = Of.Role == Role::Range || Of.Role == Role::Value ||
                      Of.Kokkos != abi::KokkosKind::None;
  const auto [Known, IsNewRegion] = RegionIds.try_emplace(
      ByName ? fmt::format("{}\n{} {} {}", Of.Name, static_cast<int>(Of.Role),
                           static_cast<int>(Of.Kokkos), Of.Space)
             : fmt::format("{}\n{}\n{}", Of.Name,
                           ByPosition ? New.Position : Of.File, Of.Line),
      Into.Regions.nextRef());
  if (IsNewRegion)
    Into.Regions.push_back(std::move(Of));
  New.Region = Known->second;
  const auto [Found, IsNew] =
      SiteIds.try_emplace(fmt::format("{}\n{}\n{}\n{}", uint32_t{New.Region},
                                      New.Module, New.File, New.Position),
                          Into.Sites.nextRef());
  if (IsNew)
    Into.Sites.push_back(std::move(New));
  return Found->second;
}

CodePosition RegionUnifier::ownPosition(const abi::RegionDef &Def,
                                        const abi::ModuleDef &Module) {
  if (!Def.Address || Def.Paradigm == abi::Paradigm::User)
    return {std::string(Def.Caller), std::string(Def.File), Def.Line};
  const abi::ApiFunction *Api = abi::findApiFunction(Def.Name);
  return Binaries.find(Module, Def.Address, Api && Api->OutlinedArg >= 0);
}

SiteRef RegionUnifier::createSite(const abi::RegionDef &Def,
                                  const abi::ModuleDef &Module,
                                  const std::optional<UsersCall> &Served) {
  if (Def.Kokkos != abi::KokkosKind::None)
    return addSite({}, labelOfKokkos(Def));
  const bool IsFunction = Def.Paradigm == abi::Paradigm::User;
  CodePosition At = ownPosition(Def, Module);
  const abi::ApiFunction *Api =
      IsFunction ? nullptr : abi::findApiFunction(Def.Name);
  // The runtime finds no name in a stripped program, and no line where that is
  // in a separate debug file.
  const bool IsNameless = IsFunction && Def.Address && Def.Name.empty();
  if (IsNameless || (IsFunction && Def.Address && Def.File.empty()))
    At = Binaries.find(Module, Def.Address, /*IsEntry=*/true);
  Site New;
  New.Module = Module.Path;
  New.File = At.File;
  New.Line = At.Line;
  New.Position =
      describeCall(At, describePosition(At, New.Module, Def.Address));

  if (!IsFunction || !Def.Address)
    New.Caller =
        functionName(At.Symbol.substr(0, At.Symbol.find('.')), At.File);
  if (Served) {
    const std::string From =
        fmt::format("{}:{}", baseName(Served->File), Served->Line);
    if (Served->KeepsOwn) {
      New.Position += " from " + From;
    } else {
      New.File = Served->File;
      New.Line = Served->Line;
      New.Position = From;
      New.Caller = Served->Function;
    }
  }
  const std::string Symbol = IsNameless ? At.Symbol : std::string(Def.Name);
  if (Def.Role == Role::Kernel || Def.Role == Role::Range ||
      Def.Role == Role::Value)
    return addSite(New, {Def.Role == Role::Kernel ? demangle(Symbol) : Symbol,
                         Symbol, Def.Paradigm, Def.Role, New.File, Def.Line,
                         Def.Line, ""});
  if (IsFunction)
    return addSite(
        New,
        {Symbol.empty() ? New.Position : functionName(Symbol, New.File), Symbol,
         Def.Paradigm, Def.Role, New.File, New.Line, Def.EndLine, New.Module});
  // GCC gives the calls of most loops no line of their own, so they have that
  // of the code before. gfortran gives many calls that of their procedure.
  const bool IsApiCall =
      Def.Paradigm != abi::Paradigm::OpenMP || Symbol.starts_with("omp_");
  if (Def.Address && !Served &&
      (IsApiCall ? isFortranFile(New.File)
                 : Symbol.starts_with("GOMP_") &&
                       (Def.Role == Role::Loop || Def.Role == Role::Sections)))
    if (const uint32_t Nth = ++Namesakes[fmt::format(
            "{}\n{}\n{}\n{}", New.Module, New.File, New.Position,
            IsApiCall ? Symbol : constructName(Def.Role))];
        Nth > 1)
      New.Position += fmt::format("#{}", Nth);
  if (IsApiCall)
    return addSite(New, {plainApiName(Symbol), plainApiName(Symbol),
                         Def.Paradigm, Def.Role, "", 0, 0, New.Module,
                         Role::Function, Api ? Api->Traits : uint8_t{0}});
  // Compilers name an outlined function after the one that it is from.
  New.Function = Functions
                     .try_emplace(At.Symbol.substr(0, At.Symbol.find('.')),
                                  Functions.size())
                     .first->second;
  if (Def.Role == Role::Parallel || Def.Role == Role::Teams)
    New.EndBarrier = addSite(New, construct(Role::ImplicitBarrier, New));
  return addSite(New,
                 construct(Def.Role, New, Api ? Api->Role : Role::Critical));
}

/// The symbol of a Fortran main program is the same whatever its name is.
void RegionUnifier::nameMainPrograms() {
  const std::string Unnamed = functionName("MAIN__", "");
  for (Site &Each : Into.Sites) {
    const auto Own = MainPrograms.find(Each.Module);
    if (Own == MainPrograms.end())
      continue;
    Region &R = Into.Regions[Each.Region];
    for (std::string *Name : {&Each.Caller, &R.Name, &R.Function})
      if (*Name == Unnamed || (*Name == "main" && !Own->second.HasSymbol))
        *Name = functionName(Own->second.Name, "");
  }
}

void RegionUnifier::add(const ProcessFiles &Files, Process &P) {
  ModulesById Modules;
  for (const abi::ModuleDef &Module : Files.Modules)
    Modules[Module.Id] = Module;
  // Of the program; or where that is an interpreter, of its instrumented code.
  for (const abi::ModuleDef &Module : Files.Modules)
    if (Into.Compilers.empty() &&
        (Module.Path == P.Program || isInstrumented(Files, Module)))
      Into.Compilers = Binaries.compilersOf(Module);
  for (const abi::ModuleDef &Module : Files.Modules)
    if (Module.Path == P.Program)
      if (const FortranProgram Main = Binaries.mainProgramOf(Module);
          !Main.Name.empty())
        MainPrograms[P.Program] = Main;

  for (const abi::RegionDef &Def : Files.Regions) {
    const std::optional<UsersCall> Served =
        findUsersCall(Files, Modules, P, Def);
    const abi::ModuleDef &Module = Modules[Def.Module];
    // Ranks define the same things, which are named once.
    std::string Key = fmt::format(
        "{}\n{}\n{}\n{}\n{}\n{} {} {} {} {}", Def.Name, Def.File, Def.Caller,
        Module.Path, Module.BuildId, Def.Address, Def.Line,
        static_cast<int>(Def.Role), static_cast<int>(Def.Kokkos), Def.Space);
    if (Served)
      Key += fmt::format("\n{}\n{}", Served->File, Served->Line);
    const auto [Known, IsNew] = Definitions.try_emplace(Key, NoSite);
    if (IsNew)
      Known->second = createSite(Def, Module, Served);
    if (IsNew && Served)
      UsersCalls.try_emplace(Known->second, *Served);
    P.Sites.push_back(Known->second);
    P.UsesOpenMP |= Def.Paradigm == abi::Paradigm::OpenMP;
    P.UsesGomp |=
        Def.Paradigm == abi::Paradigm::OpenMP && Def.Name.starts_with("GOMP_");
  }
  for (const abi::SwitchedOffDef &Off : Files.SwitchedOff)
    (Off.Reason == abi::OffReason::Filter       ? P.Excluded
     : Off.Reason == abi::OffReason::FineChunks ? P.WithoutChunks
                                                : P.Throttled)
        .push_back(P.Sites[Off.Region]);
}

} // namespace instr
