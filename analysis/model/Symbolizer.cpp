#include "analysis/model/Symbolizer.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <filesystem>

namespace instr {

class Symbolizer::Binary {
public:
  Binary(const std::string &Path, std::string_view BuildId) {
    // libdw's own search for separate debug files may go to the network.
    constexpr auto NoOtherFile = [](Dwfl_Module *, void **, const char *,
                                    Dwarf_Addr, const char *, const char *,
                                    GElf_Word, char **) { return -1; };
    static constexpr Dwfl_Callbacks Callbacks{nullptr, NoOtherFile, nullptr,
                                              nullptr};
    std::error_code Ignored;
    if (!std::filesystem::is_regular_file(Path, Ignored))
      return;
    Session.reset(dwfl_begin(&Callbacks));
    File = dwfl_report_elf(Session.get(), "", Path.c_str(), -1, 0, true);
    dwfl_report_end(Session.get(), nullptr, nullptr);
    const unsigned char *Bits = nullptr;
    GElf_Addr Where = 0;
    const int Size = File ? dwfl_module_build_id(File, &Bits, &Where) : 0;
    if (BuildId != std::string_view(reinterpret_cast<const char *>(Bits),
                                    std::max(Size, 0)))
      File = nullptr;
  }

  CodePosition find(uint64_t Address, bool IsEntry) const {
    CodePosition Found;
    if (!File)
      return Found;
    if (const char *Symbol = dwfl_module_addrname(File, Address))
      Found.Symbol = Symbol;
    // clang writes no address index, so each unit is asked.
    Dwarf_Addr Bias = 0;
    for (Dwarf_Die *Unit = nullptr;
         (Unit = dwfl_module_nextcu(File, Unit, &Bias));)
      if (dwarf_haspc(Unit, Address - Bias) > 0) {
        addLine(Found, Unit, Address - Bias, IsEntry);
        break;
      }
    return Found;
  }

private:
  /// Of several rows at a function's entry, the first is the function's own.
  static Dwarf_Line *firstRowAt(Dwarf_Die *Unit, Dwarf_Addr Address) {
    Dwarf_Lines *Rows = nullptr;
    size_t Count = 0;
    dwarf_getsrclines(Unit, &Rows, &Count);
    for (size_t I = 0; I < Count; ++I) {
      Dwarf_Line *Row = dwarf_onesrcline(Rows, I);
      Dwarf_Addr At = 0;
      bool IsEnd = false;
      dwarf_lineaddr(Row, &At);
      dwarf_lineendsequence(Row, &IsEnd);
      if (At == Address && !IsEnd)
        return Row;
    }
    return nullptr;
  }

  static void addLine(CodePosition &To, Dwarf_Die *Unit, Dwarf_Addr Address,
                      bool IsEntry) {
    Dwarf_Line *Row = IsEntry ? firstRowAt(Unit, Address) : nullptr;
    if (!Row)
      Row = dwarf_getsrc_die(Unit, Address);
    const char *Path = dwarf_linesrc(Row, nullptr, nullptr);
    int Line = 0;
    if (!Path || dwarf_lineno(Row, &Line) != 0)
      return;
    Dwarf_Attribute Attribute;
    const char *Directory =
        dwarf_formstring(dwarf_attr(Unit, DW_AT_comp_dir, &Attribute));
    To.File = (std::filesystem::path(Directory ? Directory : "") / Path)
                  .lexically_normal();
    To.Line = Line;
  }

  std::unique_ptr<Dwfl, decltype(&dwfl_end)> Session{nullptr, dwfl_end};
  Dwfl_Module *File = nullptr;
};

CodePosition Symbolizer::find(const abi::ModuleDef &Module, uint64_t Address,
                              bool IsEntry) {
  // Each binary holds a descriptor.
  constexpr size_t MostOpen = 64;
  if (Opened.size() > MostOpen)
    Opened.clear();
  const std::string Path(Module.Path);
  auto &Entry = Opened[{Path, std::string(Module.BuildId)}];
  if (!Entry)
    Entry = std::make_shared<Binary>(Path, Module.BuildId);
  return Entry->find(Address, IsEntry);
}

} // namespace instr
