// `instr report`: builds a view and renders it.
#include "analysis/render/Render.h"
#include "analysis/views/Views.h"
#include "driver/Commands.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace instr {

namespace {

enum Format : uint8_t { Text, Csv, Json };

bool localeIsUtf8() {
  for (const char *Name : {"LC_ALL", "LC_CTYPE", "LANG"})
    if (const std::string Locale = environment(Name); !Locale.empty())
      return strcasestr(Locale.c_str(), "utf-8") ||
             strcasestr(Locale.c_str(), "utf8");
  return false;
}

TextStyle styleFor(bool IsStdout) {
  TextStyle Style;
  Style.Unicode = localeIsUtf8();
  const bool IsTerminal = IsStdout && isatty(STDOUT_FILENO);
  Style.Colour = IsTerminal && environment("NO_COLOR").empty() &&
                 environment("TERM") != "dumb";
  winsize Window{};
  if (const size_t Columns =
          strtoul(environment("COLUMNS").c_str(), nullptr, 10))
    Style.Width = Columns;
  else if (IsTerminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &Window) == 0 &&
           Window.ws_col)
    Style.Width = Window.ws_col;
  return Style;
}

/// Takes the view from the front of `Operands`, if it is there.
const View &takeView(Words &Operands) {
  const View &Default = allViews().front();
  if (Operands.empty())
    return Default;
  if (const View *Named = findView(Operands[0])) {
    Operands.erase(Operands.begin());
    return *Named;
  }
  Words Names;
  for (const View &V : allViews())
    Names.emplace_back(V.Name);
  const std::string Nearest = nearest(Operands[0], Names);
  std::error_code Ignored;
  if (!std::filesystem::exists(Operands[0], Ignored) &&
      (Operands.size() > 1 || editDistance(Operands[0], Nearest) <= 2))
    throw UsageError("unknown view '{}'; the nearest is '{}'. The views are {}",
                     Operands[0], Nearest, fmt::join(Names, ", "));
  return Default;
}

std::vector<size_t> parseChoices(const std::string &Text,
                                 std::span<const char *const> Known) {
  std::vector<size_t> Chosen;
  for (size_t Next = 0; Next <= Text.size();) {
    const size_t End = std::min(Text.find(',', Next), Text.size());
    Chosen.push_back(parseChoice(Text.substr(Next, End - Next),
                                 {Known.begin(), Known.end()}));
    Next = End + 1;
  }
  return Chosen;
}

std::string disassemble(const Words &Command) {
  const Captured Listing = capture(Command);
  if (!Listing.Succeeded)
    throw Error("--asm needs objdump, from binutils: {}", Listing.Text);
  return Listing.Text;
}

std::vector<Option> viewOptions(ViewRequest &Into) {
  return {searchOption(Into.SearchDirs),
          {"inlined", "", "show samples in inlined functions as theirs",
           [&Into](auto &) { Into.Only.Inlined = true; }},
          {"user", "",
           "charge samples in system libraries to the nearest user function",
           [&Into](auto &) { Into.Only.ChargesUser = true; }},
          {"bottom-up", "", "calltree: from each function up to its callers",
           [&Into](auto &) { Into.BottomUp = true; }},
          {"waits", "",
           "calltree: only the time spent waiting for other threads",
           [&Into](auto &) { Into.Waits = true; }},
          {"function", "NAME",
           "source: a name or a pattern; by default the hottest",
           [&Into](auto &Text) { Into.Function = Text; }},
          {"asm", "", "source: also the instructions",
           [&Into](auto &) { Into.Disassemble = disassemble; }},
          {"group-by", "LIST",
           "locks: of object, function, file, module, thread, region",
           [&Into](auto &Text) {
             Into.GroupBy = parseChoices(Text, LockGroupings);
           }},
          {"utilisation", "LIST", "locks: of idle, poor, ok, ideal, over",
           [&Into](auto &Text) {
             for (const size_t Class : parseChoices(Text, UtilisationNames))
               Into.Utilisation |= 1U << Class;
           }}};
}

} // namespace

int reportCommand(const Words &Given) {
  ViewRequest Request;
  size_t As = Text;
  std::optional<size_t> Top;
  std::string Output;
  Syntax S{"instr report [VIEW] [DIR] [OPTIONS]",
           "Reports on the trace in DIR, or on the newest one here.\n\nViews:",
           selectionOptions(Request.Only),
           "  instr report\n"
           "  instr report hotspots --rank 0 --from 2.5\n"
           "  instr report calltree instr-003 --format json -o tree.json"};
  for (const View &V : allViews())
    S.About += fmt::format("\n  {:13} {}", V.Name, V.Help);
  S.Options.insert(
      S.Options.begin(),
      {{"format", "text|csv|json", "default text",
        [&](auto &Value) { As = parseChoice(Value, {"text", "csv", "json"}); }},
       {"output", "FILE", "write there instead of to stdout",
        [&](auto &Value) { Output = Value; }, 'o'},
       {"top", "N", "at most N rows; 0 for all, which CSV and JSON default to",
        [&](auto &Value) { Top = parseCount(Value); }}});
  std::ranges::move(viewOptions(Request), std::back_inserter(S.Options));
  Words Operands = parseArguments(S, Given);
  const View &V = takeView(Operands);
  const bool IsSummary = &V == &allViews().front();
  if (const size_t Rows =
          Top.value_or(As == Text || IsSummary ? V.TextRows : 0))
    Request.Top = Rows;

  const Trace T = openOperand(Operands, Request.SearchDirs);
  Survey Run;
  const Report R = buildReport(V, T, Request, Run);
  const bool IsStdout = Output.empty() || Output == "-";
  const std::string Rendered = As == Text  ? renderText(R, styleFor(IsStdout))
                               : As == Csv ? renderCsv(R)
                                           : renderJson(R);
  if (IsStdout)
    fwrite(Rendered.data(), 1, Rendered.size(), stdout);
  else if (const int Failure = writeFile(Output, Rendered, O_TRUNC))
    throw Error("cannot write '{}': {}", Output, strerror(Failure));
  if (As != Csv)
    warnOfFaults(Run);
  else
    for (const std::string &Note : R.Notes)
      say("note: " + Note);
  return 0;
}

} // namespace instr
