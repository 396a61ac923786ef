#include "analysis/import/symbols/SymbolAnswers.h"

#include "analysis/import/native/PackSections.h"

#include <array>
#include <fmt/core.h>

namespace instr {

namespace {

/// A stored answer has the arithmetic in the low byte of its size, and these
/// above it.
auto flagsOf(InstructionFacts &Of) {
  return std::array{&Of.AccessesMemory, &Of.WalksArray, &Of.IsUnoptimised,
                    &Of.Loop.Reduces, &Of.Loop.Calls};
}
constexpr uint64_t FirstFlag = 0x100;

CodeExtent asExtent(InstructionFacts Facts) {
  CodeExtent Out{
      {{{"", Facts.File, Facts.Line}, Facts.Loop.File, Facts.Loop.Line}},
      "",
      Facts.Loop.Test,
      static_cast<uint64_t>(Facts.Does)};
  uint64_t Bit = FirstFlag;
  for (const bool *Flag : flagsOf(Facts)) {
    Out.Size |= *Flag ? Bit : 0;
    Bit <<= 1;
  }
  return Out;
}

InstructionFacts asFacts(const CodeExtent &Stored) {
  const CodeScope &At = Stored.Scopes[0];
  InstructionFacts Facts;
  if (const uint64_t Does = Stored.Size % FirstFlag; Does < ArithmeticKinds)
    Facts.Does = static_cast<Arithmetic>(Does);
  Facts.File = At.File;
  Facts.Line = At.Line;
  Facts.Loop = {Stored.Start, At.OwnFile, At.OwnLine};
  uint64_t Bit = FirstFlag;
  for (bool *Flag : flagsOf(Facts)) {
    *Flag = Stored.Size & Bit;
    Bit <<= 1;
  }
  return Facts;
}

} // namespace

CodeExtent SymbolAnswers::ask(Question Asked, const abi::ModuleDef &Module,
                              uint64_t Address) {
  if (Asked == Scopes)
    return Binaries.scopesAt(Module, Address);
  if (Asked == Code)
    return asExtent(Binaries.instructionAt(Module, Address));
  CodeExtent Found;
  if (Asked == MainProgram) {
    const FortranProgram Main = Binaries.mainProgramOf(Module);
    Found.Scopes[0].Symbol = Main.Name;
    Found.Size = Main.HasSymbol;
    return Found;
  }
  if (Asked == Variable)
    Found.Scopes[0].Symbol = Binaries.variableAt(Module, Address);
  else if (Asked == Compilers)
    for (const std::string &Name : Binaries.compilersOf(Module))
      Found.Scopes.emplace_back().Symbol = Name;
  else
    static_cast<CodePosition &>(Found.Scopes[0]) =
        Binaries.find(Module, Address, Asked == Entry);
  return Found;
}

const CodeExtent &SymbolAnswers::answer(Question Asked,
                                        const abi::ModuleDef &Module,
                                        uint64_t Address) {
  static const CodeExtent Unknown;
  if (Wants && !Wants(Module))
    return Unknown;
  const Key Own{std::string(Module.Path), std::string(Module.BuildId), Asked,
                Address};
  const auto [Found, IsNew] = Known.try_emplace(Own);
  if (!IsNew)
    return Found->second;
  const bool IsFound = Binaries.finds(Module);
  if (IsFound)
    Found->second = ask(Asked, Module, Address);
  // A copy may have lost its separate debug file, and a source may be gone.
  if (const auto Kept = Fallback.find(Own);
      Kept != Fallback.end() &&
      (!IsFound ||
       (Asked == MainProgram && !Kept->second.Scopes[0].Symbol.empty()) ||
       (!Found->second.Scopes[0].Line && Kept->second.Scopes[0].Line)))
    return Found->second = Kept->second;
  if (IsFound)
    return Found->second;
  if (std::error_code Ignored;
      Asked <= Variable && Module.Path.starts_with('/'))
    Notes.insert(fmt::format(
        "'{}' {} the run, so its code lacks names or lines; --search-dir can "
        "name a folder that has the one that ran.",
        Module.Path,
        std::filesystem::exists(Module.Path, Ignored) ? "has been rebuilt since"
                                                      : "has gone since"));
  return Found->second;
}

CodePosition SymbolAnswers::find(const abi::ModuleDef &Module, uint64_t Address,
                                 bool IsEntry) {
  return answer(IsEntry ? Entry : Call, Module, Address).Scopes[0];
}
CodeExtent SymbolAnswers::scopesAt(const abi::ModuleDef &Module,
                                   uint64_t Address) {
  return answer(Scopes, Module, Address);
}
InstructionFacts SymbolAnswers::instructionAt(const abi::ModuleDef &Module,
                                              uint64_t Address) {
  return asFacts(answer(Code, Module, Address));
}
FortranProgram SymbolAnswers::mainProgramOf(const abi::ModuleDef &Module) {
  const CodeExtent &Found = answer(MainProgram, Module, 0);
  return {Found.Scopes[0].Symbol, Found.Size != 0};
}
std::string SymbolAnswers::variableAt(const abi::ModuleDef &Module,
                                      uint64_t Address) {
  return answer(Variable, Module, Address).Scopes[0].Symbol;
}

std::vector<std::string>
SymbolAnswers::compilersOf(const abi::ModuleDef &Module) {
  std::vector<std::string> Names;
  for (const CodeScope &Each : answer(Compilers, Module, 0).Scopes)
    if (!Each.Symbol.empty())
      Names.push_back(Each.Symbol);
  return Names;
}

std::string SymbolAnswers::save() const {
  std::string Out;
  putNumber(Out, Notes.size());
  for (const std::string &Note : Notes)
    putText(Out, Note);
  for (const auto &[Asked, Found] : Known) {
    const auto &[Path, BuildId, Kind, Address] = Asked;
    for (const std::string *Text : {&Path, &BuildId, &Found.Binary})
      putText(Out, *Text);
    for (const uint64_t Number : {uint64_t{Kind}, Address, Found.Start,
                                  Found.Size, Found.Scopes.size()})
      putNumber(Out, Number);
    for (const CodeScope &Scope : Found.Scopes) {
      for (const std::string *Text :
           {&Scope.Symbol, &Scope.File, &Scope.OwnFile})
        putText(Out, *Text);
      for (const uint32_t Number :
           {Scope.Line, Scope.OwnLine, uint32_t{Scope.IsLocal}})
        putNumber(Out, Number);
    }
  }
  return Out;
}

bool SymbolAnswers::load(std::string_view Bytes, bool AsFallback) {
  constexpr uint64_t MostNotes = 10000, MostScopes = 1000;
  // An answer takes many times its stored size.
  uint64_t Room = 2000000;
  SectionReader In(Bytes);
  for (uint64_t Count = std::min(In.number(), MostNotes);
       Count-- && !In.failed();)
    if (const std::string_view Note = In.text(); !AsFallback)
      Notes.emplace(Note);
  while (!In.empty()) {
    const std::string Path(In.text()), BuildId(In.text());
    CodeExtent Found{{}, std::string(In.text())};
    const Key Asked{Path, BuildId, static_cast<Question>(In.number()),
                    In.number()};
    Found.Start = In.number();
    Found.Size = In.number();
    const uint64_t Count = In.number();
    if (!Count || Count > MostScopes || Count >= Room)
      return false;
    Room -= Count + 1;
    Found.Scopes.resize(Count);
    for (CodeScope &Scope : Found.Scopes) {
      for (std::string *Text : {&Scope.Symbol, &Scope.File, &Scope.OwnFile})
        *Text = In.text();
      Scope.Line = In.number();
      Scope.OwnLine = In.number();
      Scope.IsLocal = In.number();
    }
    if (!In.failed())
      (AsFallback ? Fallback : Known)[Asked] = std::move(Found);
  }
  return !In.failed();
}

} // namespace instr
