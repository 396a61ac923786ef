#include "analysis/render/HtmlData.h"

#include "analysis/base/Format.h"
#include "analysis/model/Names.h"

#include <cmath>
#include <fmt/core.h>

namespace instr {

namespace {

using nlohmann::json;

constexpr size_t MostTextBytes = 2000000;

/// A text is its number in quotes, and a list of texts their numbers.
struct CellEncoder {
  TextPool &Pool;
  bool IsName;

  json operator()(std::monostate) const { return nullptr; }
  json operator()(bool Value) const { return Value; }
  json operator()(uint64_t Value) const { return Value; }
  /// Whole, so that the page rounds it as text does.
  json operator()(double Value) const { return Value; }
  json operator()(const std::string &Text) const {
    return std::to_string(Pool.idOf(Text, IsName));
  }
  json operator()(const std::vector<std::string> &Texts) const {
    json Ids = json::array();
    for (const std::string &Text : Texts)
      Ids.push_back(Pool.idOf(Text, /*IsName=*/true));
    return Ids;
  }
};

json encodeCell(const Cell &Value, const Column &In, TextPool &Pool) {
  return std::visit(CellEncoder{Pool, In.Holds == Unit::Name ||
                                          In.Key.ends_with("function") ||
                                          In.Key == "created_in"},
                    Value);
}

const char *unitName(Unit Of) {
  switch (Of) {
  case Unit::Text:
    return "text";
  case Unit::Name:
    return "name";
  case Unit::Code:
    return "code";
  case Unit::Number:
    return "number";
  case Unit::Count:
    return "count";
  case Unit::Seconds:
    return "seconds";
  case Unit::Change:
    return "change";
  case Unit::Bytes:
    return "bytes";
  case Unit::Ratio:
    return "ratio";
  case Unit::Real:
    return "real";
  case Unit::Share:
    return "share";
  case Unit::Bar:
    return "bar";
  }
  return "text";
}

json encodeColumn(const Column &Of) {
  return {{"key", Of.Key},
          {"title", printable(Of.Title)},
          {"unit", unitName(Of.Holds)},
          {"spare", Of.Spare}};
}

json encodeNotes(const std::vector<std::string> &Notes) {
  constexpr size_t MostNotes = 50, LongestNote = 2000;
  json Out = json::array();
  for (size_t I = 0; I < std::min(Notes.size(), MostNotes); ++I)
    Out.push_back(shortenText(printable(Notes[I]), LongestNote));
  if (Notes.size() > MostNotes)
    Out.push_back(fmt::format("The text report has {} more notes.",
                              Notes.size() - MostNotes));
  return Out;
}

/// A row's cells are followed by its depth and two flags, as one number.
json encodeTable(const Table &Of, TextPool &Pool) {
  json Columns = json::array(), Rows = json::array();
  for (const Column &Each : Of.Columns)
    Columns.push_back(encodeColumn(Each));
  for (const Row &Each : Of.Rows) {
    json &Cells = Rows.emplace_back(json::array());
    for (size_t I = 0; I < Of.Columns.size(); ++I)
      Cells.push_back(encodeCell(Each.Cells[I], Of.Columns[I], Pool));
    Cells.push_back(4 * Each.Depth + 2 * Each.IsSampledOnly +
                    Each.IsLowerBound);
  }
  return {{"key", Of.Key},
          {"title", shortenText(printable(Of.Title), 200)},
          {"inText", Of.InText},
          {"columns", std::move(Columns)},
          {"rows", std::move(Rows)}};
}

json encodeReport(const Page::Part &Part, TextPool &Pool) {
  const Report &R = Part.Shown;
  json Facts = json::array(), Tables = json::array();
  for (const Fact &Each : R.Facts)
    Facts.push_back({{"as", encodeColumn(Each.As)},
                     {"value", encodeCell(Each.Value, Each.As, Pool)}});
  for (const Table &Each : R.Tables)
    Tables.push_back(encodeTable(Each, Pool));
  return {
      {"view", R.View},
      {"variant", Pool.idOf(Part.Variant)},
      {"warning", printable(R.Warning)},
      {"facts", std::move(Facts)},
      {"matrix", {{"labels", R.Matrix.Labels}, {"values", R.Matrix.Values}}},
      {"tables", std::move(Tables)},
      {"notes", encodeNotes(R.Notes)}};
}

} // namespace

size_t TextPool::idOf(const std::string &Text, bool IsName) {
  const auto [Found, IsNew] = Ids.try_emplace(Text, Texts.size());
  if (IsNew)
    Texts.emplace_back(&Found->first, false);
  Texts[Found->second].second |= IsName;
  return Found->second;
}

json TextPool::encode(size_t MostBytes) const {
  constexpr size_t ShortName = 80;
  size_t Longest = 4096;
  const auto BytesAt = [&](size_t Width) {
    size_t Sum = 0;
    for (const auto &[Text, IsName] : Texts)
      Sum +=
          std::min(Text->size(), Width) +
          (IsName && Width > ShortName && Text->size() > ShortName ? ShortName
                                                                   : 0);
    return Sum;
  };
  while (Longest > ShortName && BytesAt(Longest) > MostBytes)
    Longest = std::max(Longest / 2, ShortName);
  json Out = json::array();
  for (const auto &[Text, IsName] : Texts) {
    const std::string Safe = printable(*Text);
    const std::string Whole = IsName && Safe.size() > Longest
                                  ? shortenName(Safe, Longest)
                                  : shortenText(Safe, Longest);
    const std::string Short = IsName ? shortenName(Whole, ShortName) : Whole;
    Out.push_back(Short == Whole ? json(Whole) : json::array({Short, Whole}));
  }
  return Out;
}

json encodePage(const Trace &T, const Page &Of) {
  TextPool Pool;
  json Out{
      {"version", INSTR_VERSION},
      {"start", Of.Start},
      {"selected", printable(Of.Selected)},
      {"started", T.Origin / 1000000},
      {"notes", encodeNotes(Of.Notes)},
      {"reports", json::array()},
      {"sources", json::array()},
      {"states", json::array()},
      {"runtimes", json::array()},
      {"isServed", Of.IsServed},
      {"isPending", Of.IsPending},
      {"stateKeys", StateKeys},
      {"command", shortenText(printable(quoteForShell(T.Run.Command)), 4096)},
      {"rankWord", T.MpiRanks ? "rank" : "process"},
      {"hosts", json::object()}};
  for (const Page::Part &Each : Of.Parts)
    Out["reports"].push_back(encodeReport(Each, Pool));
  Out["timeline"] = encodeTimeline(T, Of.Lines, Pool);
  Out["closeUps"] = json::array();
  for (const Timeline &Each : Of.Lines.CloseUps)
    Out["closeUps"].push_back(encodeTimeline(T, Each, Pool));
  for (const auto &[File, Lines] : Of.Sources) {
    json Texts = json::object();
    for (const auto &[Number, Text] : Lines)
      Texts[std::to_string(Number)] = printable(Text);
    Out["sources"].push_back(
        {{"file", Pool.idOf(File)}, {"lines", std::move(Texts)}});
  }
  for (const Region &Each : T.Regions)
    if (stateOf(Each) != State::Compute && Pool.contains(Each.Name))
      Out["states"].push_back({Pool.idOf(Each.Name), stateOf(Each)});
  for (const Site &Each : T.Sites)
    if (const std::string &Name = T.Regions[Each.Region].Name;
        Each.ServesCaller && Pool.contains(Name) &&
        stateOf(T.Regions[Each.Region]) == State::Compute)
      Out["runtimes"].push_back(Pool.idOf(Name));
  for (const Process &P : T.Processes)
    Out["hosts"][std::to_string(P.Rank)] = Pool.idOf(
        fmt::format("{}, pid {} on {}", baseName(P.Program), P.Pid, P.Host));
  Out["texts"] = Pool.encode(MostTextBytes);
  return Out;
}

json encodeViewport(const Trace &T, const Timeline &Of) {
  TextPool Pool;
  json Out{{"timeline", encodeTimeline(T, Of, Pool)}};
  Out["texts"] = Pool.encode(MostTextBytes);
  return Out;
}

std::string compactText(const json &Data) {
  return Data.dump(-1, ' ', /*ensure_ascii=*/false,
                   json::error_handler_t::replace);
}

} // namespace instr
