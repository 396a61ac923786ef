#include "analysis/views/NameMatch.h"

#include "analysis/base/Error.h"
#include "analysis/base/Format.h"
#include "analysis/base/Nearest.h"
#include "analysis/model/Names.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <span>

namespace instr {

namespace {

std::string nameWithPosition(const Region &R) {
  return fmt::format("{} @{}:{}", R.Name, baseName(R.File), R.Line);
}

bool areAlike(const Region &A, const Region &B) {
  return A.Name == B.Name && nameWithPosition(A) == nameWithPosition(B);
}

} // namespace

PerRegion<bool> regionsCalled(const Trace &T, std::string Wanted) {
  // What comes along when a cell of a table is copied.
  constexpr std::string_view OffMark = " (off)";
  Wanted.erase(Wanted.find_last_not_of(' ') + 1);
  Wanted.erase(0, Wanted.find_first_not_of(' '));
  if (Wanted.ends_with(OffMark))
    Wanted.erase(Wanted.size() - OffMark.size());
  // `instr diff` puts a construct's function after it.
  if (Wanted.starts_with("!$omp") &&
      std::ranges::count(T.Regions, Wanted.substr(0, Wanted.rfind(" in ")),
                         &Region::Name))
    Wanted = Wanted.substr(0, Wanted.rfind(" in "));
  // Findings put these after a name that has no parameters.
  const std::string Bare =
      Wanted.ends_with("()") && !Wanted.ends_with("operator()")
          ? Wanted.substr(0, Wanted.size() - 2)
          : Wanted;
  const std::function<bool(const Region &)> Readings[] = {
      [&](const Region &R) {
        return R.Name == Wanted || R.Symbol == Wanted ||
               (Wanted.starts_with(R.Name) && nameWithPosition(R) == Wanted);
      },
      [&](const Region &R) {
        const std::string Whole = printable(R.Name);
        return shortenName(Whole, widthOf(Wanted)) == Wanted ||
               shortenName(Whole, widthOf(Bare)) == Bare ||
               shortenText(Whole, widthOf(Wanted)) == Wanted;
      },
      [&](const Region &R) {
        const auto EndsIn = [&](const std::string &Name) {
          return Name == Bare || Name.ends_with("::" + Bare);
        };
        // A template's name begins with its return type.
        const std::string Head = R.Name.substr(0, R.Name.find('('));
        return EndsIn(plainName(R.Name)) || EndsIn(Head) ||
               (Bare.ends_with('>') && Head.ends_with(" " + Bare)) ||
               fnmatch(Wanted.c_str(), plainName(R.Name).c_str(), 0) == 0 ||
               fnmatch(Wanted.c_str(), R.Name.c_str(), 0) == 0;
      }};
  PerRegion<bool> Found(T.Regions.size());
  for (const auto &Means : Readings)
    if (!std::ranges::count(Found, true))
      std::transform(T.Regions.begin(), T.Regions.end(), Found.begin(), Means);
  return Found;
}

RegionRef oneRegionCalled(const Trace &T, const std::string &Wanted,
                          const PerRegion<bool> &Among) {
  const PerRegion<bool> Named = regionsCalled(T, Wanted);
  std::vector<RegionRef> Meant;
  std::vector<std::string> Names;
  for (RegionRef Id{}; Id < Named.size(); ++Id)
    if (Named[Id] && Among[Id])
      Meant.push_back(Id);
  if (Meant.empty() && std::ranges::count(Named, true))
    throw Error("'{}' has no time of its own in the trace. An inlined function "
                "has some only with --inlined, and if samples fell in it",
                Wanted);
  if (Meant.empty()) {
    for (RegionRef Id{}; Id < Among.size(); ++Id)
      if (Among[Id])
        Names.push_back(T.Regions[Id].Name);
    throw Error("the trace has no function or construct '{}'{}{}", Wanted,
                Names.empty() ? "" : "; the nearest are ",
                listNearest(Wanted, Names));
  }
  if (std::ranges::all_of(Meant, [&](RegionRef Id) {
        return areAlike(T.Regions[Id], T.Regions[Meant[0]]);
      }))
    return Meant[0];
  constexpr size_t MostCompared = 100;
  for (const RegionRef Id :
       std::span(Meant).first(std::min(Meant.size(), MostCompared)))
    Names.push_back(uniqueName(T, Id, Among));
  throw Error("'{}' matches {} functions or constructs; name one, such as {}",
              Wanted, Meant.size(), listNearest(Wanted, Names));
}

std::string uniqueName(const Trace &T, RegionRef Id,
                       const PerRegion<bool> &Among) {
  const Region &Own = T.Regions[Id];
  for (RegionRef Other{}; Other < Among.size(); ++Other)
    if (const Region &R = T.Regions[Other];
        Among[Other] && R.Name == Own.Name && !areAlike(R, Own))
      return nameWithPosition(Own);
  return Own.Name;
}

std::set<RegionRef> regionsLike(const Trace &T, RegionRef Id) {
  std::set<RegionRef> All;
  for (RegionRef Other{}; Other < T.Regions.size(); ++Other)
    if (areAlike(T.Regions[Other], T.Regions[Id]))
      All.insert(Other);
  return All;
}

std::string listNearest(const std::string &Typed,
                        std::vector<std::string> Known) {
  constexpr size_t MostListed = 4, LongestCompared = 200;
  const std::string Start = Typed.substr(0, LongestCompared);
  std::set<std::pair<size_t, std::string>> ByDistance;
  for (std::string &Each : Known) {
    const size_t Distance =
        Each.find(Typed) != Each.npos
            ? 0
            : std::min(editDistance(Start, Each.substr(0, LongestCompared)),
                       editDistance(Start, unqualifiedName(Each).substr(
                                               0, LongestCompared)));
    ByDistance.emplace(Distance, std::move(Each));
  }
  Known.clear();
  for (const auto &[Distance, Name] : ByDistance)
    if (Known.size() < MostListed)
      Known.push_back("'" + Name + "'");
  return fmt::format("{}", fmt::join(Known, ", "));
}

} // namespace instr
