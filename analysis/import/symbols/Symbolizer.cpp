#include "analysis/import/symbols/Symbolizer.h"

#include "analysis/base/Heaviest.h"
#include "analysis/import/symbols/DebugFiles.h"
#include "analysis/import/symbols/FunctionCode.h"
#include "analysis/model/Names.h"

#include <algorithm>
#include <cstring>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <filesystem>
#include <fmt/core.h>
#include <fstream>
#include <optional>
#include <sstream>
#include <utility>

namespace instr {

namespace {

const char *textOf(Dwarf_Die *Die, unsigned Name) {
  Dwarf_Attribute Attribute;
  return dwarf_formstring(dwarf_attr_integrate(Die, Name, &Attribute));
}

uint32_t numberOf(Dwarf_Die *Die, unsigned Name) {
  Dwarf_Attribute Attribute;
  Dwarf_Word Value = 0;
  dwarf_formudata(dwarf_attr(Die, Name, &Attribute), &Value);
  return Value;
}

std::string inUnit(Dwarf_Die *Unit, const char *Path) {
  const char *Directory = textOf(Unit, DW_AT_comp_dir);
  return Path ? (std::filesystem::path(Directory ? Directory : "") / Path)
                    .lexically_normal()
                    .string()
              : "";
}

/// Of several rows at a function's entry, the first is the function's own. It
/// may come after the bytes of a patchable entry.
Dwarf_Line *firstRowAt(Dwarf_Die *Unit, Dwarf_Addr Address) {
  Dwarf_Lines *Rows = nullptr;
  size_t Count = 0, Low = 0;
  dwarf_getsrclines(Unit, &Rows, &Count);
  const auto AddressOf = [&](size_t I) {
    Dwarf_Addr At = 0;
    dwarf_lineaddr(dwarf_onesrcline(Rows, I), &At);
    return At;
  };
  for (size_t High = Count; Low < High;)
    if (const size_t Middle = (Low + High) / 2; AddressOf(Middle) < Address)
      Low = Middle + 1;
    else
      High = Middle;
  constexpr Dwarf_Addr LongestEntry = 24;
  for (bool IsEnd = false;
       Low < Count && AddressOf(Low) <= Address + LongestEntry; ++Low)
    if (dwarf_lineendsequence(dwarf_onesrcline(Rows, Low), &IsEnd) == 0 &&
        !IsEnd)
      return dwarf_onesrcline(Rows, Low);
  return nullptr;
}

void addLine(std::string &File, uint32_t &Line, Dwarf_Die *Unit,
             Dwarf_Addr Address, bool IsEntry) {
  Dwarf_Line *Row = IsEntry ? firstRowAt(Unit, Address) : nullptr;
  if (!Row)
    Row = dwarf_getsrc_die(Unit, Address);
  if (int Number = 0; dwarf_lineno(Row, &Number) == 0) {
    File = inUnit(Unit, dwarf_linesrc(Row, nullptr, nullptr));
    Line = Number;
  }
}

/// Sorted ranges of addresses, each with a value.
template <class T> struct Ranges {
  struct Entry {
    uint64_t Start, End;
    T Value;
  };
  std::vector<Entry> Entries;

  void addAll(Dwarf_Die &Die) {
    Dwarf_Addr Base = 0, Start = 0, End = 0;
    for (ptrdiff_t Next = 0;
         (Next = dwarf_ranges(&Die, Next, &Base, &Start, &End)) > 0;)
      if (Start)
        Entries.push_back({Start, End, Die});
  }
  void sort() { std::ranges::sort(Entries, {}, &Entry::Start); }
  Entry *find(uint64_t Address) {
    const auto After =
        std::ranges::upper_bound(Entries, Address, {}, &Entry::Start);
    return After != Entries.begin() && Address < After[-1].End ? &After[-1]
                                                               : nullptr;
  }
};

/// The inlined calls that hold the address, outermost first. libdw's own search
/// starts at the unit each time.
std::vector<Dwarf_Die> inlinedAt(Dwarf_Die Scope, Dwarf_Addr Address) {
  std::vector<Dwarf_Die> Found;
  for (int Missing = dwarf_child(&Scope, &Scope); !Missing;) {
    const int Tag = dwarf_tag(&Scope);
    const bool Holds =
        (Tag == DW_TAG_inlined_subroutine || Tag == DW_TAG_lexical_block) &&
        dwarf_haspc(&Scope, Address) > 0;
    if (Holds && Tag == DW_TAG_inlined_subroutine)
      Found.push_back(Scope);
    Missing =
        Holds ? dwarf_child(&Scope, &Scope) : dwarf_siblingof(&Scope, &Scope);
  }
  return Found;
}

/// A unit's producer is the compiler's name and then its flags. clang may put
/// its path between them.
std::string withTuningFlags(const char *Producer) {
  std::istringstream Words(Producer);
  std::string Kept;
  bool IsName = true;
  for (std::string Word; Words >> Word;) {
    IsName &= Word[0] != '-' && Word[0] != '/';
    if (IsName || isTuningFlag(Word))
      Kept += (Kept.empty() ? "" : " ") + Word;
  }
  return Kept;
}

/// Nothing if the producer has no flags, as clang's has none by default.
std::optional<bool> isBuiltWithoutOptimising(const char *Producer) {
  if (!Producer)
    return {};
  std::istringstream Words(Producer);
  std::optional<bool> IsPlain;
  for (std::string Word; Words >> Word;)
    if (Word.starts_with("-O"))
      IsPlain = Word == "-O0";
    // Other compilers optimise by default; and at link time GCC keeps the level
    // that each function was compiled with.
    else if (!IsPlain && Word[0] == '-' && !strncmp(Producer, "GNU ", 4) &&
             !strstr(Producer, "GIMPLE"))
      IsPlain = true;
  return IsPlain;
}

/// The name in the first `program` statement of a Fortran source, or "".
std::string programNamedIn(const std::string &Path) {
  if (std::error_code Ignored; !std::filesystem::is_regular_file(Path, Ignored))
    return "";
  std::ifstream In(Path);
  for (std::string Line; std::getline(In, Line);) {
    std::ranges::transform(Line, Line.begin(),
                           [](unsigned char C) { return tolower(C); });
    if (char Name[64];
        sscanf(Line.c_str(), " program%*[ \t]%63[a-z0-9_]", Name) == 1)
      return Name;
  }
  return "";
}

} // namespace

class Symbolizer::Binary {
public:
  Binary(std::string Where, std::string BuildId,
         const std::vector<std::string> &SearchDirs)
      : Path(std::move(Where)), BuildId(std::move(BuildId)),
        SearchDirs(SearchDirs) {
    // libdw's own search for separate debug files may go to the network.
    constexpr auto FindDebugFile = [](Dwfl_Module *, void **Self, const char *,
                                      Dwarf_Addr, const char *,
                                      const char *Link, GElf_Word,
                                      char **Name) {
      const auto &Own = *static_cast<const Binary *>(*Self);
      const std::string Found = findDebugFile(Own.Path, Own.BuildId,
                                              Link ? Link : "", Own.SearchDirs);
      // It asks again for what dwz has moved out of the debug file, and finds
      // that itself.
      if (Found.empty() || std::exchange(Own.HasAnswered, true))
        return -1;
      *Name = strdup(Found.c_str());
      return ::open(Found.c_str(), O_RDONLY | O_CLOEXEC);
    };
    static constexpr Dwfl_Callbacks Callbacks{nullptr, FindDebugFile, nullptr,
                                              nullptr};
    if (Path.empty())
      return;
    Session.reset(dwfl_begin(&Callbacks));
    File = dwfl_report_elf(Session.get(), "", Path.c_str(), -1, 0, true);
    dwfl_report_end(Session.get(), nullptr, nullptr);
    if (!File)
      return;
    void **Self = nullptr;
    dwfl_module_info(File, &Self, nullptr, nullptr, nullptr, nullptr, nullptr,
                     nullptr);
    *Self = this;
    readSymbols();
    // clang writes no address index.
    for (Dwarf_Die *Unit = nullptr;
         (Unit = dwfl_module_nextcu(File, Unit, &Bias));)
      Units.addAll(*Unit);
    Units.sort();
  }

  CodePosition find(uint64_t Address, bool IsEntry) {
    CodePosition Found;
    if (const auto *Symbol = Symbols.find(Address))
      Found.Symbol = Symbol->Value.Name;
    else if (isInStartUpCode(Address))
      Found.Symbol = "_start";
    if (auto *Unit = Units.find(Address - Bias))
      addLine(Found.File, Found.Line, &Unit->Value, Address - Bias, IsEntry);
    return Found;
  }

  CodeExtent scopesAt(uint64_t Address) {
    CodeExtent Found;
    static_cast<CodePosition &>(Found.Scopes[0]) = find(Address, false);
    Found.Binary = Path;
    auto *Unit = Units.find(Address - Bias);
    if (const auto *Symbol = Symbols.find(Address)) {
      Found.Start = Symbol->Start;
      Found.Size = Symbol->End - Symbol->Start;
      Found.Scopes[0].IsLocal = Symbol->Value.IsLocal;
      if (Unit)
        addLine(Found.Scopes[0].OwnFile, Found.Scopes[0].OwnLine, &Unit->Value,
                Symbol->Start - Bias, true);
    }
    const auto *Function =
        Unit ? functionsOf(Unit->Value).find(Address - Bias) : nullptr;
    if (!Function)
      return Found;
    Dwarf_Files *Files = nullptr;
    dwarf_getsrcfiles(&Unit->Value, &Files, nullptr);
    for (Dwarf_Die &Call : inlinedAt(Function->Value, Address - Bias)) {
      const char *Name = textOf(&Call, DW_AT_linkage_name);
      Name = Name ? Name : dwarf_diename(&Call);
      CodeScope &Caller = Found.Scopes[0];
      CodeScope Inner;
      Inner.Symbol = Name ? std::string(Name, strnlen(Name, LongestName)) : "";
      Inner.File = Caller.File;
      Inner.Line = Caller.Line;
      Caller.File = inUnit(
          &Unit->Value, dwarf_filesrc(Files, numberOf(&Call, DW_AT_call_file),
                                      nullptr, nullptr));
      Caller.Line = numberOf(&Call, DW_AT_call_line);
      Found.Scopes.insert(Found.Scopes.begin(), Inner);
    }
    // Line tables alone do not say where a function is declared; it is where
    // its code is.
    for (size_t I = 0; I + 1 < Found.Scopes.size(); ++I)
      Found.Scopes[I].OwnFile = Found.Scopes[I].File;
    return Found;
  }

  InstructionFacts instructionAt(uint64_t Address) {
    const FunctionCode *Code = codeAround(Address);
    if (!Code)
      return {};
    const FunctionCode::Sampled At = Code->sampledAt(Address);
    InstructionFacts Found;
    Found.Loop = {At.LoopTest, "", 0, At.LoopReduces, At.LoopCalls};
    if (At.Does == Arithmetic::Unknown)
      return Found;
    Found.Does = At.Does;
    Found.AccessesMemory = At.AccessesMemory;
    Found.WalksArray = At.WalksArray;
    std::tie(Found.File, Found.Line) = usersLineAt(At.Address);
    if (At.LoopTest)
      std::tie(Found.Loop.File, Found.Loop.Line) = usersLineAt(At.LoopTest);
    auto *Unit = Units.find(Address - Bias);
    Found.IsUnoptimised =
        isBuiltWithoutOptimising(Unit ? textOf(&Unit->Value, DW_AT_producer)
                                      : nullptr)
            .value_or(Code->looksUnoptimised());
    return Found;
  }

  FortranProgram mainProgram() {
    bool HasSymbol = false;
    for (const auto &Each : Symbols.Entries) {
      // flang 19 leaves the name out of its debug information.
      if (Each.Value.Name == "_QQmain")
        return {programNamedIn(find(Each.Start, /*IsEntry=*/true).File), true};
      HasSymbol |= Each.Value.Name.starts_with("MAIN__");
    }
    for (auto &Unit : Units.Entries) {
      if (const char *Name = dwarf_diename(&Unit.Value);
          !Name || !isFortranFile(Name))
        continue;
      Dwarf_Die Child;
      for (int Missing = dwarf_child(&Unit.Value, &Child); !Missing;
           Missing = dwarf_siblingof(&Child, &Child))
        if (const char *Name = dwarf_diename(&Child);
            Name && dwarf_hasattr(&Child, DW_AT_main_subprogram))
          return {{Name, strnlen(Name, LongestName)}, HasSymbol};
    }
    return {};
  }

  std::string variableAt(uint64_t Address) {
    const auto *Symbol = Symbols.find(Address);
    if (!Symbol)
      return "";
    const std::string Name = demangle(Symbol->Value.Name);
    return Address == Symbol->Start
               ? Name
               : fmt::format("{}+{}", Name, Address - Symbol->Start);
  }

  std::vector<std::string> compilers() {
    constexpr size_t MostShown = 3;
    std::map<std::string, size_t> Counts;
    for (Dwarf_Die *Unit = nullptr;
         File && (Unit = dwfl_module_nextcu(File, Unit, &Bias));)
      if (const char *Producer = textOf(Unit, DW_AT_producer);
          Producer && !strstr(Producer, "-fbuilding-libgcc") &&
          dwarf_srclang(Unit) != DW_LANG_Mips_Assembler)
        ++Counts[withTuningFlags(Producer)];
    std::vector<std::string> Found;
    for (const auto &[Name, Count] : heaviestFirst(Counts, std::identity()))
      if (Found.size() < MostShown)
        Found.push_back(Name);
    return Found;
  }
  bool isFound() const { return !Path.empty(); }

private:
  struct Named {
    std::string_view Name;
    bool IsLocal;
  };

  void readSymbols() {
    for (int I = 0, Count = dwfl_module_getsymtab(File); I < Count; ++I) {
      GElf_Sym Symbol;
      GElf_Addr Address = 0;
      const char *Name = dwfl_module_getsym_info(File, I, &Symbol, &Address,
                                                 nullptr, nullptr, nullptr);
      if (Name && Symbol.st_size && Symbol.st_shndx != SHN_UNDEF &&
          GELF_ST_TYPE(Symbol.st_info) != STT_TLS)
        Symbols.Entries.push_back(
            {Address,
             Address + Symbol.st_size,
             {{Name, strcspn(Name, "@")},
              GELF_ST_BIND(Symbol.st_info) == STB_LOCAL}});
    }
    // Of several names for one address the last is found: the public one, with
    // the fewest underscores.
    std::ranges::sort(Symbols.Entries, {}, [](const auto &E) {
      return std::tuple(E.Start, !E.Value.IsLocal,
                        ~E.Value.Name.find_first_not_of('_'),
                        ~E.Value.Name.size(), E.Value.Name);
    });
  }

  /// A stripped program has no symbol for the few instructions at its entry.
  bool isInStartUpCode(uint64_t Address) {
    constexpr uint64_t Length = 48;
    Dwarf_Addr Offset = 0;
    Elf *Image = File ? dwfl_module_getelf(File, &Offset) : nullptr;
    GElf_Ehdr Header;
    if (!gelf_getehdr(Image, &Header) ||
        Address - Offset - Header.e_entry >= Length)
      return false;
    // A library has an entry too, but no interpreter.
    GElf_Phdr Segment;
    for (int I = 0; gelf_getphdr(Image, I, &Segment); ++I)
      if (Segment.p_type == PT_INTERP)
        return true;
    return false;
  }

  std::pair<std::string, uint32_t> usersLineAt(uint64_t Address) {
    const std::vector<CodeScope> Scopes = scopesAt(Address).Scopes;
    const auto Own =
        std::find_if(Scopes.begin(), Scopes.end() - 1, [](const CodeScope &In) {
          return !isSystemPath(In.File);
        });
    return {Own->File, Own->Line};
  }

  /// The function's addresses; or in stripped code, those that have the same
  /// unwind rules, which is mostly a function's body.
  std::pair<uint64_t, uint64_t> extentAround(uint64_t Address) {
    if (const auto *Symbol = Symbols.find(Address))
      return {Symbol->Start, Symbol->End};
    Dwarf_Addr Offset = 0, Start = 0, End = 0;
    Dwarf_Frame *Rules = nullptr;
    if (Dwarf_CFI *All = dwfl_module_eh_cfi(File, &Offset);
        dwarf_cfi_addrframe(All, Address - Offset, &Rules) == 0)
      dwarf_frame_info(Rules, &Start, &End, nullptr);
    free(Rules);
    return {Start + Offset, End + Offset};
  }

  /// Null if the file has no such code. Addresses are asked for in order, so
  /// only the last function is kept.
  const FunctionCode *codeAround(uint64_t Address) {
    constexpr uint64_t LargestFunction = 4 << 20;
    if (!File)
      return nullptr;
    const auto [Start, End] = extentAround(Address);
    if (LastCode && LastExtent == std::pair(Start, End))
      return &*LastCode;
    Dwarf_Addr Offset = Start, Ignored = 0;
    Elf_Scn *Section = dwfl_module_address_section(File, &Offset, &Ignored);
    const Elf_Data *Data = Section ? elf_getdata(Section, nullptr) : nullptr;
    GElf_Ehdr Header;
    if (!Data || !Data->d_buf || Offset > Data->d_size ||
        End - Start > std::min(LargestFunction, Data->d_size - Offset) ||
        !gelf_getehdr(dwfl_module_getelf(File, &Ignored), &Header) ||
        (Header.e_machine != EM_X86_64 && Header.e_machine != EM_AARCH64))
      return nullptr;
    const auto Decode =
        Header.e_machine == EM_X86_64 ? decodeX86 : decodeAArch64;
    LastExtent = {Start, End};
    return &LastCode.emplace(Decode(
        {static_cast<const uint8_t *>(Data->d_buf) + Offset, End - Start},
        Start));
  }

  Ranges<Dwarf_Die> &functionsOf(Dwarf_Die &Unit) {
    const auto [Found, IsNew] = Functions.try_emplace(dwarf_dieoffset(&Unit));
    if (IsNew) {
      dwarf_getfuncs(
          &Unit,
          [](Dwarf_Die *Function, void *Into) {
            static_cast<Ranges<Dwarf_Die> *>(Into)->addAll(*Function);
            return int{DWARF_CB_OK};
          },
          &Found->second, 0);
      Found->second.sort();
    }
    return Found->second;
  }

  const std::string Path, BuildId;
  const std::vector<std::string> &SearchDirs;
  mutable bool HasAnswered = false;
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> Session{nullptr, dwfl_end};
  Dwfl_Module *File = nullptr;
  Dwarf_Addr Bias = 0;
  Ranges<Named> Symbols;
  Ranges<Dwarf_Die> Units;
  std::map<Dwarf_Off, Ranges<Dwarf_Die>> Functions;
  std::pair<uint64_t, uint64_t> LastExtent;
  std::optional<FunctionCode> LastCode;
};

std::string BinaryPlaces::copyOf(const abi::ModuleDef &Module) const {
  const std::string Key = fmt::format("{}{}", Module.Path, Module.BuildId);
  return fmt::format(
      "{}/{}/{:016x}", Trace, abi::CodeFolder,
      abi::checksum(reinterpret_cast<const uint8_t *>(Key.data()), Key.size(),
                    0));
}

std::string BinaryPlaces::find(const abi::ModuleDef &Module) const {
  std::vector<std::string> Candidates =
      candidatesFor(std::string(Module.Path), SearchDirs);
  Candidates.push_back(copyOf(Module));
  for (const std::string &Each : Candidates)
    if (isBinaryThatRan(Each, Module.BuildId, RunStarted))
      return Each;
  return "";
}

Symbolizer::Binary &Symbolizer::open(const abi::ModuleDef &Module) {
  // Each binary holds descriptors.
  constexpr size_t MostOpen = 64;
  if (Opened.size() > MostOpen)
    Opened.clear();
  const std::string BuildId(Module.BuildId);
  std::shared_ptr<Binary> &Entry = Opened[{std::string(Module.Path), BuildId}];
  if (!Entry)
    Entry = std::make_shared<Binary>(Places.find(Module), BuildId,
                                     Places.SearchDirs);
  return *Entry;
}

bool Symbolizer::finds(const abi::ModuleDef &Module) {
  return open(Module).isFound();
}
std::vector<std::string> Symbolizer::compilersOf(const abi::ModuleDef &Module) {
  return open(Module).compilers();
}
CodePosition Symbolizer::find(const abi::ModuleDef &Module, uint64_t Address,
                              bool IsEntry) {
  return open(Module).find(Address, IsEntry);
}
CodeExtent Symbolizer::scopesAt(const abi::ModuleDef &Module,
                                uint64_t Address) {
  return open(Module).scopesAt(Address);
}
InstructionFacts Symbolizer::instructionAt(const abi::ModuleDef &Module,
                                           uint64_t Address) {
  return open(Module).instructionAt(Address);
}
FortranProgram Symbolizer::mainProgramOf(const abi::ModuleDef &Module) {
  return open(Module).mainProgram();
}
std::string Symbolizer::variableAt(const abi::ModuleDef &Module,
                                   uint64_t Address) {
  return open(Module).variableAt(Address);
}

} // namespace instr
