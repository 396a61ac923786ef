#include "analysis/import/unify/Templates.h"

#include "analysis/model/Names.h"

#include <algorithm>

namespace instr {

bool isInTemplateLibrary(const std::string &Symbol, const std::string &File) {
  // An inlined function may have no symbol, but it has a file.
  if (!File.empty())
    return baseName(File).starts_with("Kokkos_") ||
           std::ranges::any_of(
               std::initializer_list<const char *>{
                   "/include/RAJA/", "/include/camp/", "/desul/atomics/",
                   "/include/tbb/", "/oneapi/tbb/"},
               [&](const char *Part) { return File.find(Part) != File.npos; });
  if (!Symbol.starts_with("_ZN"))
    return false;
  const std::string_view Name =
      std::string_view(Symbol).substr(Symbol[3] == 'K' ? 4 : 3);
  return Name.starts_with("6Kokkos") || Name.starts_with("4RAJA") ||
         Name.starts_with("3tbb");
}

std::string lambdaArgumentOf(const std::string &Symbol) {
  const std::string Name = demangle(Symbol.substr(0, Symbol.find('.')));
  // Where the current argument of each open bracket begins, and its bracket.
  std::vector<std::pair<size_t, char>> Open;
  size_t Depth = 0;
  for (size_t At = 0; At < Name.size(); ++At) {
    const std::string_view Rest = std::string_view(Name).substr(At);
    // As in symbols, and in GCC's and clang's debug information.
    if (!Depth && !Open.empty() && Open.back().second == '<' &&
        (Rest.starts_with("{lambda") || Rest.starts_with("$_") ||
         Rest.starts_with("<lambda") || Rest.starts_with("(lambda")))
      Depth = Open.size();
    const bool Closes = Rest[0] == '>' || Rest[0] == ')' || Rest[0] == '}';
    if (Depth && Open.size() == Depth && (Closes || Rest[0] == ',')) {
      const size_t First = Name.find_first_not_of(' ', Open.back().first);
      return Name.substr(First, Name.find_last_not_of(' ', At - 1) + 1 - First);
    }
    if (Rest[0] == '<' || Rest[0] == '(' || Rest[0] == '{')
      Open.emplace_back(At + 1, Rest[0]);
    else if (Closes && !Open.empty())
      Open.pop_back();
    else if (Rest[0] == ',' && !Open.empty())
      Open.back().first = At + 1;
  }
  return "";
}

bool liftUsersScope(std::vector<CodeScope> &Scopes) {
  const CodeScope &Physical = Scopes.back();
  if (!isInTemplateLibrary(Physical.Symbol, Physical.File))
    return false;
  const auto Users =
      std::find_if(Scopes.rbegin(), Scopes.rend(), [](const CodeScope &Each) {
        return Each.Line && !isInTemplateLibrary(Each.Symbol, Each.File) &&
               !isSystemPath(Each.File);
      });
  if (Users == Scopes.rend())
    return false;
  // GCC gives every inlined lambda this name, but the template tells which.
  if (Users->Symbol == "operator()")
    if (const std::string Lambda = lambdaArgumentOf(Physical.Symbol);
        !Lambda.empty())
      Users->Symbol = Lambda;
  Scopes.erase(Users.base(), Scopes.end());
  return true;
}

} // namespace instr
