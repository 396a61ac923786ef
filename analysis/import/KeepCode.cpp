#include "analysis/import/KeepCode.h"

#include "abi/Python.h"
#include "analysis/import/native/PackSections.h"
#include "analysis/import/symbols/DebugFiles.h"
#include "analysis/import/unify/Unify.h"
#include "analysis/model/Names.h"

#include <fstream>

namespace fs = std::filesystem;

namespace instr {

namespace {

constexpr uint64_t MostBinaryBytes = 64 << 20, MostSourceBytes = 6 << 20,
                   LargestSource = 1 << 20;

/// The user's own code, as against a library that was installed long ago.
bool mayBeRebuilt(const ProcessFiles &Files, const abi::ModuleDef &Module,
                  uint64_t RunStarted) {
  constexpr uint64_t Month = uint64_t{30} * 24 * 3600 * 1000000000;
  const std::string Path(Module.Path);
  struct stat Status{};
  if (isSystemPath(Path) || Path.starts_with("/usr/bin/") ||
      (abi::isPythonRuntime(Path) && !isInstrumented(Files, Module)) ||
      baseName(Path).starts_with("libinstr-") || !Path.starts_with('/') ||
      (!stat(Path.c_str(), &Status) && Status.st_uid != geteuid()))
    return false;
  return (Files.Process && Path == Files.Process->Program) ||
         isInstrumented(Files, Module) ||
         modificationTime(Path) > RunStarted - Month;
}

class CodeKeeper {
public:
  CodeKeeper(const fs::path &Trace, uint64_t RunStarted)
      : Places{{}, Trace, RunStarted}, Folder(Trace / abi::CodeFolder) {
    Kept.Path = Trace;
    readKeptCode(Kept);
  }

  /// Returns whether the process runs code of the user's.
  bool add(const fs::path &Of) {
    ProcessFiles &Files = Processes.emplace_back();
    readDefinitions(Of, Files);
    for (const abi::ModuleDef &Module : Files.Modules)
      if (!Own.contains(Module.Path) &&
          mayBeRebuilt(Files, Module, Places.RunStarted))
        Own[Module.Path] = {Module, Places.find(Module)};
    bool IsUsers =
        std::ranges::any_of(Files.Modules, [&](const abi::ModuleDef &Module) {
          return Own.contains(Module.Path);
        });
    for (const abi::LocationDef &At : Files.Locations)
      if (!At.Function.empty() && !abi::isPythonRuntime(At.File)) {
        Scripts.insert(scriptPositionOf(Files, At).File);
        IsUsers = true;
      }
    if (!IsUsers)
      Processes.pop_back();
    return IsUsers;
  }

  void finish() {
    if (Own.empty() && Scripts.empty())
      return;
    fs::create_directory(Folder);
    copyBinaries();
    SymbolAnswers Binaries(Places, [&](const abi::ModuleDef &Module) {
      const auto Found = Own.find(Module.Path);
      return Found != Own.end() && !Found->second.File.empty();
    });
    if (!Kept.Symbols.empty())
      Binaries.load(Kept.Symbols, /*AsFallback=*/false);
    resolve(Binaries);
    const std::string Sources = packSources(Kept.Sources),
                      Symbols = Binaries.save();
    replace(Folder / abi::CodeFile, [&](std::ostream &Out) {
      Out << makeSection(SectionKind::Sources, 0, 0, {&Sources, 1})
          << makeSection(SectionKind::Symbols, 0, 0, {&Symbols, 1});
    });
  }

private:
  struct Binary {
    abi::ModuleDef Module;
    /// "" if it has been rebuilt already.
    std::string File;
  };

  /// A reader finds the whole file or none.
  void replace(const fs::path &File, auto Write) const {
    const fs::path Draft = Folder / "draft";
    std::ofstream Out(Draft, std::ios::binary);
    Write(Out);
    Out.close();
    if (Out)
      fs::rename(Draft, File);
    else
      fs::remove(Draft);
  }

  /// A copy also answers for what the processes do later. The newest binaries
  /// are the likeliest to be rebuilt, and the events need the disk more.
  void copyBinaries() const {
    constexpr uint64_t FreeOverCopied = 20;
    uint64_t Room = MostBinaryBytes;
    for (const fs::directory_entry &Each : fs::directory_iterator(Folder))
      Room -= std::min(Room, Each.file_size());
    Room = std::min(Room, fs::space(Folder).available / FreeOverCopied);
    std::multimap<uint64_t, const Binary *, std::greater<>> ByAge;
    for (const auto &[Path, Each] : Own)
      if (!Each.File.empty() && !fs::exists(Places.copyOf(Each.Module)))
        ByAge.emplace(modificationTime(Each.File), &Each);
    for (const auto &Entry : ByAge) {
      const Binary &Each = *Entry.second;
      const fs::path Copy = Places.copyOf(Each.Module);
      const auto Built = fs::last_write_time(Each.File);
      if (fs::file_size(Each.File) > Room)
        continue;
      Room -= fs::file_size(Each.File);
      replace(Copy, [&](std::ostream &Out) {
        Out << std::ifstream(Each.File, std::ios::binary).rdbuf();
      });
      std::error_code NotCopied;
      fs::last_write_time(Copy, Built, NotCopied);
    }
  }

  /// Asks the binaries all that a report will, and keeps the sources that they
  /// name: first those of the sampled code.
  void resolve(SymbolAnswers &Binaries) {
    Trace T;
    RegionUnifier Regions(T, Binaries);
    std::set<std::pair<std::string_view, std::string_view>> OfFunctions;
    for (ProcessFiles &Files : Processes) {
      std::map<uint32_t, std::string_view> Paths;
      for (const abi::ModuleDef &Module : Files.Modules)
        Paths[Module.Id] = Module.Path;
      // Most functions have their names, and so one of a module will do.
      std::set<uint32_t> Seen;
      std::erase_if(Files.Regions, [&](const abi::RegionDef &Def) {
        if (Def.Role != abi::Role::Function || Def.Name.empty() ||
            Def.File.empty())
          return false;
        OfFunctions.emplace(Def.File, Paths[Def.Module]);
        return !Seen.insert(Def.Module).second;
      });
      Files.SwitchedOff.clear();
      Process P;
      if (const auto &Def = Files.Process)
        P.Program = Def->Program;
      Regions.add(Files, P);
      Regions.addPoints(Files, P);
    }
    Regions.resolvePoints();
    for (const auto &[Path, Text] : Kept.Sources)
      SourceBytes += Path.size() + (Text ? Text->size() : 0);
    for (const CodePoint &Point : T.Points)
      for (const CodePoint::Scope &Scope : Point.Scopes)
        keepSource(Scope.File, T.Sites[Scope.Site].Module);
    for (const Site &Each : T.Sites)
      keepSource(Each.File, Each.Module);
    for (const auto &[File, Module] : OfFunctions)
      keepSource(std::string(File), Module);
  }

  void keepSource(const std::string &Path, std::string_view Module) {
    const auto From = Own.find(Module);
    if ((From == Own.end() && !Scripts.contains(Path)) || isSystemPath(Path) ||
        !Path.starts_with('/') || !Tried.insert(Path).second ||
        Kept.Sources.contains(Path))
      return;
    const InputFile In(Path);
    if (!In.fault().empty() || In.size() > LargestSource ||
        SourceBytes + Path.size() + In.size() > MostSourceBytes)
      return;
    std::string Text(In.size(), 0);
    Text.resize(In.read(0, Text.data(), Text.size()));
    SourceBytes += Path.size() + Text.size();
    const std::string Built = From == Own.end() ? "" : From->second.File;
    std::optional<std::string> &Into = Kept.Sources[Path];
    if (modificationTime(Path) <=
        (Built.empty() ? Places.RunStarted : modificationTime(Built)))
      Into = std::move(Text);
  }

  const BinaryPlaces Places;
  const fs::path Folder;
  TraceFiles Kept;
  std::deque<ProcessFiles> Processes;
  /// By path.
  std::map<std::string_view, Binary> Own;
  std::set<std::string> Scripts, Tried;
  uint64_t SourceBytes = 0;
};

} // namespace

std::vector<fs::path> keepCode(const fs::path &Trace, uint64_t RunStarted,
                               const std::vector<fs::path> &Processes) {
  CodeKeeper Keeper(Trace, RunStarted);
  std::vector<fs::path> Users;
  for (const fs::path &Each : Processes)
    if (Keeper.add(Each))
      Users.push_back(Each);
  Keeper.finish();
  return Users;
}

} // namespace instr
