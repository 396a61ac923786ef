#include "analysis/base/Format.h"

#include <algorithm>
#include <fmt/core.h>
#include <span>
#include <utf8proc.h>

namespace instr {

namespace {

std::string scaled(double Value, double Step,
                   std::span<const char *const> Units) {
  size_t Unit = 0;
  for (; Value >= 999.5 && Unit + 1 < Units.size(); ++Unit)
    Value /= Step;
  const int Decimals = Unit == 0 || Value >= 99.95 ? 0 : Value >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", Value, Decimals, Units[Unit]);
}

struct Character {
  /// In bytes, and in the columns of a terminal.
  size_t Length, Width;
  bool IsPrintable;
};

/// A byte that is no UTF-8 is a character by itself.
Character firstCharacter(std::string_view Text) {
  utf8proc_int32_t Code = 0;
  const utf8proc_ssize_t Length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t *>(Text.data()),
                       static_cast<utf8proc_ssize_t>(Text.size()), &Code);
  if (Length < 0 || utf8proc_category(Code) == UTF8PROC_CATEGORY_CC)
    return {1, 1, false};
  return {static_cast<size_t>(Length),
          static_cast<size_t>(utf8proc_charwidth(Code)), true};
}

/// The longest start of `Text` that takes at most `Width` columns.
std::string_view headOf(std::string_view Text, size_t Width) {
  size_t End = 0;
  for (size_t Used = 0; End < Text.size();) {
    const Character Next = firstCharacter(Text.substr(End));
    Used += Next.Width;
    if (Used > Width)
      break;
    End += Next.Length;
  }
  return Text.substr(0, End);
}

void replaceAll(std::string &Text, std::string_view Old, std::string_view New) {
  for (size_t At = 0; (At = Text.find(Old, At)) != std::string::npos;
       At += New.size())
    Text.replace(At, Old.size(), New);
}

/// The length of the `operator<<` or the like that starts `Text`, or 0.
size_t operatorLength(std::string_view Text) {
  constexpr std::string_view Word = "operator";
  if (!Text.starts_with(Word))
    return 0;
  if (Text.substr(Word.size()).starts_with("()"))
    return Word.size() + 2;
  return std::min(Text.find_first_not_of("<>=-*", Word.size()), Text.size());
}

/// Replaces what lies in brackets deeper than `Keep` levels by "...".
std::string fold(std::string_view Name, char Open, char Close, int Keep) {
  std::string Out;
  int Depth = 0;
  for (size_t I = 0; I < Name.size();) {
    const size_t Length = std::max<size_t>(operatorLength(Name.substr(I)), 1);
    const char C = Length == 1 ? Name[I] : '\0';
    Depth -= C == Close && Depth > 0;
    if (Depth <= Keep)
      Out += Name.substr(I, Length);
    I += Length;
    if (C == Open && ++Depth == Keep + 1 && !Name.substr(I).starts_with(Close))
      Out += "...";
  }
  return Out;
}

/// A template function's name starts with its result type. Needs folded
/// brackets.
std::string dropResultType(const std::string &Name) {
  const size_t Parameters = Name.find(">(");
  const size_t Space =
      Parameters == std::string::npos
          ? Parameters
          : Name.rfind(' ', std::min(Parameters, Name.find("operator")));
  return Space == std::string::npos ? Name : Name.substr(Space + 1);
}

} // namespace

std::string formatSeconds(double Seconds) {
  constexpr const char *Units[] = {"ns", "us", "ms", "s"};
  return Seconds == 0 ? "0" : scaled(Seconds * 1e9, 1000, Units);
}

std::string formatBytes(uint64_t Bytes) {
  constexpr const char *Units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  return scaled(static_cast<double>(Bytes), 1024, Units);
}

std::string formatCount(uint64_t Count) {
  std::string Text = std::to_string(Count);
  for (size_t At = Text.size(); At > 3; At -= 3)
    Text.insert(At - 3, ",");
  return Text;
}

std::string printable(std::string_view Text) {
  std::string Out;
  while (!Text.empty()) {
    const Character Next = firstCharacter(Text);
    if (Next.IsPrintable)
      Out += Text.substr(0, Next.Length);
    else
      Out += fmt::format("\\x{:02x}", static_cast<unsigned char>(Text[0]));
    Text.remove_prefix(Next.Length);
  }
  return Out;
}

size_t widthOf(std::string_view Text) {
  size_t Width = 0;
  while (!Text.empty()) {
    const Character Next = firstCharacter(Text);
    Width += Next.Width;
    Text.remove_prefix(Next.Length);
  }
  return Width;
}

std::string shortenText(const std::string &Text, size_t Width) {
  constexpr std::string_view Gap = "...";
  const size_t Whole = widthOf(Text);
  if (Whole <= Width || Width <= Gap.size())
    return Text;
  const size_t Kept = Width - Gap.size();
  const std::string_view Head = headOf(Text, Kept / 3);
  const size_t Before = Whole - (Kept - widthOf(Head));
  std::string_view Cut = headOf(Text, Before);
  // A character of two columns may lie across the cut.
  if (widthOf(Cut) < Before)
    Cut = headOf(Text, Before + 1);
  return fmt::format("{}{}{}", Head, Gap, Text.substr(Cut.size()));
}

std::string plainName(const std::string &Name) {
  std::string Plain = Name;
  replaceAll(Plain, "[abi:cxx11]", "");
  replaceAll(Plain, "(anonymous namespace)::", "");
  Plain = fold(dropResultType(fold(Plain, '<', '>', 0)), '(', ')', 0);
  if (Plain.ends_with(" const"))
    Plain.erase(Plain.rfind(' '));
  if (Plain.ends_with("()") && !Plain.ends_with("operator()"))
    Plain.erase(Plain.size() - 2);
  for (const char *Folded : {"<...>", "<>", "(...)"})
    replaceAll(Plain, Folded, "");
  return Plain;
}

std::string unqualifiedName(const std::string &Name) {
  const std::string Plain = plainName(Name);
  const size_t Last = Plain.rfind("::");
  return Last == Plain.npos ? Plain : Plain.substr(Last + 2);
}

std::string shortenName(std::string Name, size_t Width) {
  replaceAll(Name, "std::__cxx11::", "std::");
  replaceAll(Name, "std::__1::", "std::");
  replaceAll(Name, "[abi:cxx11]", "");
  replaceAll(Name,
             "std::basic_string<char, std::char_traits<char>, "
             "std::allocator<char> >",
             "std::string");
  const auto Fits = [&] { return widthOf(Name) <= Width; };
  if (!Fits())
    replaceAll(Name, "(anonymous namespace)::", "");
  for (int Keep = 2; Keep >= 0 && !Fits(); --Keep)
    Name = fold(Name, '<', '>', Keep);
  if (!Fits())
    Name = dropResultType(Name);
  if (!Fits())
    Name = fold(Name, '(', ')', 0);
  // A method needs its class, and a lambda the function that it is in.
  for (size_t Scope = Name.find("::");
       !Fits() && Scope != Name.npos && Name.find('{') == Name.npos;
       Scope = Name.find("::", Scope + 2))
    if (const std::string Inner = "..." + Name.substr(Scope + 2);
        widthOf(Inner) <= Width && Inner.find("::") != Inner.npos)
      return Inner;
  return shortenText(Name, Width);
}

} // namespace instr
