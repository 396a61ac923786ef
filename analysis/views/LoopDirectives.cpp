#include "analysis/views/LoopDirectives.h"

#include <fnmatch.h>

namespace instr {

namespace {

/// In lower case and without blanks.
std::string squeeze(const std::string &Line) {
  std::string Out;
  for (const unsigned char C : Line)
    if (!isspace(C))
      Out += static_cast<char>(tolower(C));
  return Out;
}

bool matches(const std::string &Line, const char *Pattern) {
  return !fnmatch(Pattern, Line.c_str(), FNM_EXTMATCH);
}

using Source = std::vector<std::string>;

/// The position of the line that ends the C statement below a directive.
size_t endOfStatement(const Source &Lines, size_t Directive) {
  int Depth = 0;
  // While in a comment or a literal: what ends it.
  std::string Closer;
  size_t Last = 0;
  for (size_t At = Directive + 1; At < Lines.size(); ++At) {
    if (Lines[At].starts_with('#') || (Lines[At - 1].ends_with('\\') && !Depth))
      continue;
    for (std::string_view Rest = Lines[At]; !Rest.empty();) {
      const char C = Rest[0];
      size_t Length = 1;
      if (!Closer.empty()) {
        Length += C == '\\' || Rest.starts_with("*/");
        if (Rest.starts_with(Closer))
          Closer.clear();
      } else if (Rest.starts_with("//")) {
        break;
      } else if (Rest.starts_with("/*")) {
        Closer = "*/";
        Length = 2;
      } else if (Last && !Rest.starts_with("else")) {
        return Last;
      } else if (C == '"' || (C == '\'' && Rest.find(C, 1) <= 3)) {
        Closer = C;
      } else {
        Depth += (C == '(' || C == '{') - (C == ')' || C == '}');
        Last = !Depth && (C == ';' || C == '}') ? At : 0;
      }
      Rest.remove_prefix(std::min(Length, Rest.size()));
    }
  }
  return Last;
}

std::string leadingDigits(std::string_view Text) {
  return std::string(Text.substr(0, Text.find_first_not_of("0123456789")));
}

/// Likewise for a Fortran loop, which ends at its `end do` or at its label.
size_t endOfDo(const Source &Lines, size_t Directive) {
  // Of each open loop: its label, or "".
  std::vector<std::string> Open;
  for (size_t At = Directive + 1; At < Lines.size(); ++At) {
    std::string Line = Lines[At].substr(0, Lines[At].find('!'));
    const std::string Label = leadingDigits(Line);
    Line.erase(0, Label.size());
    // A loop may have a name.
    if (Line.find(':') < Line.find_first_of("(="))
      Line.erase(0, Line.find(':') + 1);
    // Of `dot = max(a, b)` and `do i = max(a, b), n`, only the loop has a comma
    // outside brackets.
    int Depth = 0;
    bool HasBounds = false;
    for (const char C : Line) {
      Depth += (C == '(') - (C == ')');
      HasBounds |= !Depth && C == ',';
    }
    const bool WasOpen = !Open.empty();
    if (Line == "do" || matches(Line, "do*([0-9,])@(while|concurrent)[(]*") ||
        (Line.starts_with("do") && HasBounds))
      Open.push_back(leadingDigits(Line.substr(2)));
    else if (WasOpen && Open.back().empty() && Line.starts_with("enddo"))
      Open.pop_back();
    while (!Label.empty() && !Open.empty() && Open.back() == Label)
      Open.pop_back();
    if (WasOpen && Open.empty())
      return At;
  }
  return 0;
}

} // namespace

std::map<uint32_t, uint32_t>
findLoopDirectives(const std::vector<std::string> &Lines) {
  Source Squeezed;
  for (const std::string &Line : Lines)
    Squeezed.push_back(squeeze(Line));
  std::map<uint32_t, uint32_t> Loops;
  for (size_t At = 0; At < Lines.size(); ++At)
    if (const size_t Last = matches(Squeezed[At], "#pragmaomp?(parallel)for*")
                                ? endOfStatement(Squeezed, At)
                            : matches(Squeezed[At], "[c*!]$omp?(parallel)do*")
                                ? endOfDo(Squeezed, At)
                                : 0)
      Loops[At + 1] = Last + 1;
  return Loops;
}

} // namespace instr
