#include "driver/support/Arguments.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace instr {

namespace {

const Option &findOption(const Syntax &S, const std::string &Spelling) {
  Words Known{"--help"};
  for (const Option &O : S.Options) {
    if (Spelling == "--" + O.Name || Spelling == std::string{'-', O.Letter})
      return O;
    Known.push_back("--" + O.Name);
  }
  for (const auto &[Name, Command] : S.OptionsOfOthers)
    if (Spelling == "--" + Name)
      throw UsageError("{} is for {}", Spelling, Command);
  throw UsageError("unknown option '{}'; the nearest is '{}'", Spelling,
                   nearest(Spelling, Known));
}

struct Suffix {
  std::string_view Text;
  double Factor;
};

uint64_t parseQuantity(const std::string &Text,
                       std::span<const Suffix> Suffixes,
                       std::string_view Expected) {
  double Number = 0;
  const char *End = Text.data() + Text.size();
  const auto Parsed = std::from_chars(Text.data(), End, Number);
  std::string Rest;
  for (const char *C = Parsed.ptr; C != End; ++C)
    if (*C != ' ')
      Rest += static_cast<char>(tolower(*C));
  for (const Suffix &S : Suffixes)
    if (Parsed.ec == std::errc() && Rest == S.Text && Number >= 0 &&
        Number * S.Factor < 0x1p63)
      // 0 has meanings of its own, so nothing is rounded to it.
      return std::max<uint64_t>(std::llround(Number * S.Factor), Number > 0);
  throw UsageError("expected {}", Expected);
}

/// `Bare` is the nanoseconds in a number without a unit.
uint64_t parseDuration(const std::string &Text, double Bare,
                       std::string_view Expected) {
  const Suffix Suffixes[] = {{"", Bare},  {"s", 1e9}, {"ms", 1e6},
                             {"us", 1e3}, {"ns", 1},  {"min", 60e9}};
  return parseQuantity(Text, Suffixes, Expected);
}

/// Whether the word after an option shows that its value was left out.
bool looksLikeOption(const Syntax &S, const std::string &Word) {
  return Word.starts_with("--") || Word == "-h" ||
         std::ranges::any_of(S.Options, [&](const Option &O) {
           return Word == std::string{'-', O.Letter};
         });
}

/// The value to set, of an option that has had the value `Before`.
std::string repeatedValue(const Option &O, const std::string &Before,
                          const std::string &Value) {
  if (O.Again == Option::Repeat::ExtendsList)
    return Before + "," + Value;
  if (O.Again == Option::Repeat::IsWrong && Value != Before)
    throw UsageError("--{} takes one value, but got both '{}' and '{}'", O.Name,
                     Before, Value);
  return Value;
}

} // namespace

std::string spell(const Option &O) {
  return fmt::format("{}--{}{}{}",
                     O.Letter ? fmt::format("-{}, ", O.Letter) : "", O.Name,
                     O.Value.empty() ? "" : " ", O.Value);
}

std::vector<Option> commonOptions() {
  return {{"help", "", "show this help", {}, 'h'},
          {"version", "", "show the version", {}}};
}

std::string helpText(const Syntax &S) {
  std::string Text = fmt::format("Usage: {}\n\n{}\n", S.Usage, S.About);
  size_t Width = 0;
  for (const Keyword &K : S.Keywords)
    Width = std::max(Width, K.Name.size());
  if (Width)
    Text += fmt::format("\n{}:\n", S.KeywordsTitle);
  for (const Keyword &K : S.Keywords)
    Text += fmt::format("  {:{}}  {}\n", K.Name, Width, K.Help);
  Text += "\nOptions:\n";
  for (const std::vector<Option> &Options : {S.Options, commonOptions()})
    for (const Option &O : Options)
      Text += fmt::format("  {:26} {}\n", spell(O), O.Help);
  return fmt::format("{}\nExamples:\n{}\n", Text, S.Examples);
}

void applyOption(const Option &O, std::string_view Spelling,
                 const std::string &Value) {
  try {
    O.Set(Value);
  } catch (const UsageError &Wrong) {
    throw UsageError("{} cannot be '{}': {}", Spelling, Value, Wrong.what());
  }
}

Words parseArguments(const Syntax &S, const Words &Given) {
  Words Rest;
  std::map<std::string, std::string> Values;
  for (auto Next = Given.begin(); Next != Given.end(); ++Next) {
    const std::string &Word = *Next;
    const bool IsOption = Word.size() > 1 && Word[0] == '-';
    if (Word == "--" || (!IsOption && S.EndsWithCommand)) {
      Rest.insert(Rest.end(), Next + IsOption, Given.end());
      break;
    }
    if (!IsOption) {
      Rest.push_back(Word);
      continue;
    }
    if (Word == "-h" || Word == "--help")
      throw HelpWanted{S};
    if (Word == "--version") {
      fmt::print("instr " INSTR_VERSION "\n");
      exit(0);
    }
    const size_t Equals = Word.find('=');
    const std::string Spelling = Word.substr(0, Equals);
    const Option &O = findOption(S, Spelling);
    if (O.Value.empty() && Equals != std::string::npos)
      throw UsageError("{} takes no value", Spelling);
    const bool TakesNext = !O.Value.empty() && Equals == std::string::npos;
    Next += TakesNext;
    const bool IsMissing =
        TakesNext && (Next == Given.end() || looksLikeOption(S, *Next));
    std::string Value = IsMissing || O.Value.empty() ? ""
                        : TakesNext                  ? *Next
                                                     : Word.substr(Equals + 1);
    if (IsMissing || (Value.empty() && !O.Value.empty() && !O.MayBeEmpty))
      throw UsageError("{} needs a value: {}", Spelling, O.Value);
    if (Values.contains(O.Name))
      Value = repeatedValue(O, Values[O.Name], Value);
    applyOption(O, Spelling, Value);
    Values[O.Name] = Value;
  }
  return Rest;
}

size_t parseChoice(const std::string &Text, const Words &Choices) {
  const auto Found = std::ranges::find(Choices, Text);
  if (Found == Choices.end())
    throw UsageError("expected one of {}", fmt::join(Choices, ", "));
  return Found - Choices.begin();
}

uint64_t parseCount(const std::string &Text) {
  uint64_t Count = 0;
  const char *End = Text.data() + Text.size();
  const auto Parsed = std::from_chars(Text.data(), End, Count);
  if (Parsed.ec != std::errc() || Parsed.ptr != End)
    throw UsageError("expected a whole number");
  return Count;
}

uint64_t parseSize(const std::string &Text) {
  constexpr Suffix Suffixes[] = {{"", 1},        {"b", 1},        {"k", 0x1p10},
                                 {"kb", 0x1p10}, {"kib", 0x1p10}, {"m", 0x1p20},
                                 {"mb", 0x1p20}, {"mib", 0x1p20}, {"g", 0x1p30},
                                 {"gb", 0x1p30}, {"gib", 0x1p30}, {"t", 0x1p40},
                                 {"tb", 0x1p40}, {"tib", 0x1p40}};
  return parseQuantity(Text, Suffixes, "a size such as 500M or 2G");
}

uint64_t parseBandwidth(const std::string &Text) {
  constexpr Suffix Suffixes[] = {
      {"", 1},           {"b", 1},          {"k", 1e3},
      {"kb", 1e3},       {"m", 1e6},        {"mb", 1e6},
      {"g", 1e9},        {"gb", 1e9},       {"tb", 1e12},
      {"kib", 0x1p10},   {"mib", 0x1p20},   {"gib", 0x1p30},
      {"mbit", 1e6 / 8}, {"gbit", 1e9 / 8}, {"mbps", 1e6 / 8},
      {"gbps", 1e9 / 8}};
  std::string Bare = Text.substr(0, Text.rfind("/s"));
  // A small b after a capital is bits.
  if (Bare.ends_with("Gb") || Bare.ends_with("Mb"))
    Bare += "it";
  return parseQuantity(Bare, Suffixes,
                       "a bandwidth such as 12GB/s or 100Gbit/s");
}

uint64_t parseTime(const std::string &Text) {
  return parseDuration(Text, 1e9,
                       "seconds since the start, such as 1.5 or 20ms");
}

uint64_t parsePeriod(const std::string &Text) {
  return parseDuration(Text, 1e6, "milliseconds, such as 10 or 10ms");
}

} // namespace instr
