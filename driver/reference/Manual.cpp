// The reference's text, written once for both Markdown and the man page.
#include "driver/reference/Reference.h"
#include "driver/wrapper/Wrappers.h"

#include <fmt/format.h>
#include <map>
#include <sstream>

namespace instr {

namespace {

using Terms = std::vector<Keyword>;

class Markup {
public:
  virtual ~Markup() = default;
  virtual void heading(const std::string &Title, bool IsMinor) = 0;
  /// What is in backquotes is code.
  virtual void paragraph(const std::string &Prose) = 0;
  virtual void code(const std::string &Lines) = 0;
  virtual void list(const std::string &Title, const Terms &Rows) = 0;
  std::string Text;
};

std::string replaceAll(std::string Text, std::string_view Old,
                       std::string_view New) {
  for (size_t At = 0; (At = Text.find(Old, At)) != std::string::npos;
       At += New.size())
    Text.replace(At, Old.size(), New);
  return Text;
}

class Markdown final : public Markup {
  void heading(const std::string &Title, bool IsMinor) override {
    Text += fmt::format("\n{} {}\n", IsMinor ? "###" : "##", Title);
  }
  void paragraph(const std::string &Prose) override {
    Text += fmt::format("\n{}\n", replaceAll(Prose, "\n", " "));
  }
  void code(const std::string &Lines) override {
    Text += fmt::format("\n```\n{}\n```\n", Lines);
  }
  void list(const std::string &Title, const Terms &Rows) override {
    Text += fmt::format("\n| {} | |\n| --- | --- |\n", Title);
    for (const Keyword &Row : Rows)
      Text += fmt::format("| `{}` | {} |\n", replaceAll(Row.Name, "|", "\\|"),
                          replaceAll(Row.Help, "|", "\\|"));
  }
};

class Roff final : public Markup {
  /// Dashes and quotes must stay ASCII, so that a command can be copied.
  static std::string escape(const std::string &Plain) {
    std::string Out = "\\&";
    bool IsCode = false;
    for (const char C : Plain) {
      IsCode ^= C == '`';
      Out += C == '`'    ? (IsCode ? "\\fB" : "\\fR")
             : C == '\\' ? "\\e"
             : C == '-'  ? "\\-"
             : C == '\'' ? "\\(aq"
             : C == '\n' ? "\n\\&"
                         : std::string(1, C);
    }
    return Out;
  }
  void heading(const std::string &Title, bool IsMinor) override {
    std::string Shown = Title;
    for (char &C : Shown)
      C = IsMinor ? C : static_cast<char>(toupper(C));
    Text += fmt::format(".{} {}\n", IsMinor ? "SS" : "SH", Shown);
  }
  void paragraph(const std::string &Prose) override {
    Text += fmt::format(".PP\n{}\n", escape(Prose));
  }
  void code(const std::string &Lines) override {
    Text += fmt::format(".PP\n.RS 4\n.nf\n{}\n.fi\n.RE\n", escape(Lines));
  }
  void list(const std::string &, const Terms &Rows) override {
    for (const Keyword &Row : Rows)
      Text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", escape(Row.Name),
                          escape(Row.Help));
  }
};

/// Lines that are indented are commands, and the others are about them.
void writeExamples(Markup &Out, const std::string &Examples) {
  Words Commands, Prose;
  std::istringstream Lines(Examples);
  for (std::string Line; std::getline(Lines, Line);)
    if (Line.starts_with("  "))
      Commands.push_back(Line.substr(2));
    else if (!Line.empty())
      Prose.push_back(Line);
  Out.paragraph("Examples:");
  Out.code(fmt::format("{}", fmt::join(Commands, "\n")));
  if (!Prose.empty())
    Out.paragraph(fmt::format("{}", fmt::join(Prose, "\n")));
}

void writeSyntax(Markup &Out, const Syntax &S) {
  Out.code(S.Usage);
  Out.paragraph(S.About);
  if (!S.Keywords.empty())
    Out.list(S.KeywordsTitle, S.Keywords);
  Terms Options;
  for (const Option &O : S.Options)
    Options.push_back({spell(O), O.Help});
  if (!Options.empty())
    Out.list("Options", Options);
  writeExamples(Out, S.Examples);
}

void writeCommands(Markup &Out, const Reference &All) {
  Out.heading("Synopsis", false);
  writeSyntax(Out, All.Main);
  Out.heading("Commands", false);
  Out.paragraph("Each also takes `--help` and `--version`.");
  for (const auto &[Name, S] : All.Commands) {
    Out.heading("instr " + Name, true);
    writeSyntax(Out, S);
  }
  Out.heading("Compiler wrappers", false);
  Out.paragraph(
      "Each takes its compiler's arguments, and adds instrumentation.");
  Terms Rows;
  for (const Wrapper &W : Wrappers)
    Rows.push_back({W.Name, describe(W)});
  Out.list("Wrappers", Rows);
  Out.heading("Exit status", false);
  Out.paragraph("1 for a failure, and 2 for a wrong call. `instr run` ends as "
                "its command does, and keeps 125 to 127 for its own failures.");
}

void writeApis(Markup &Out) {
  static constexpr struct {
    const char *Paradigm, *Role, *Symbol;
  } Functions[] = {
#define INSTR_QUOTE(Word) #Word
#define INSTR_QUOTE_VALUE(Macro) INSTR_QUOTE(Macro)
#define INSTR_API(Symbol, Role, ...)                                           \
  {INSTR_QUOTE_VALUE(INSTR_PARADIGM), #Role, #Symbol},
#include "abi/apis/All.def"
  };
  std::map<std::string, std::map<std::string, Words>> Sorted;
  for (const auto &F : Functions)
    Sorted[F.Paradigm][F.Role].push_back(fmt::format("`{}`", F.Symbol));
  Out.heading("Recorded API functions", false);
  Out.paragraph(
      "These are recorded where instr was built with their library; "
      "`instr doctor` says which. MPI's are also recorded under their "
      "PMPI and Fortran names.");
  for (const auto &[Paradigm, Roles] : Sorted) {
    Out.heading(replaceAll(replaceAll(Paradigm, "Mpi", "MPI"), "Cuda", "CUDA"),
                true);
    Terms Rows;
    for (const auto &[Role, Symbols] : Roles)
      Rows.push_back({Role, fmt::format("{}", fmt::join(Symbols, " "))});
    Out.list("Role", Rows);
  }
}

} // namespace

std::string markdownPage(const Reference &All) {
  Markdown Out;
  writeCommands(Out, All);
  writeApis(Out);
  return "# Reference for instr " INSTR_VERSION "\n" + Out.Text;
}

std::string manPage(const Reference &All) {
  Roff Page;
  Markup &Out = Page;
  writeCommands(Out, All);
  Out.heading("See also", false);
  Out.paragraph("`instr reference` also lists the recorded API functions. The "
                "guides are in `share/doc/instr` under the installation's "
                "prefix.");
  return ".TH INSTR 1 \"\" \"instr " INSTR_VERSION "\" \"User Commands\"\n"
         ".nh\n.ad l\n"
         ".SH NAME\ninstr \\- show where a parallel program's time goes\n" +
         Out.Text;
}

} // namespace instr
