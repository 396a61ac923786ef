#include "analysis/base/Nearest.h"

#include <algorithm>
#include <numeric>

namespace instr {

size_t editDistance(std::string_view A, std::string_view B) {
  std::vector<size_t> Row(B.size() + 1);
  std::iota(Row.begin(), Row.end(), 0);
  for (const char C : A) {
    size_t Diagonal = Row[0]++;
    for (size_t J = 1; J <= B.size(); ++J) {
      const size_t Replace = Diagonal + (tolower(C) != tolower(B[J - 1]));
      Diagonal = Row[J];
      Row[J] = std::min({Replace, Row[J] + 1, Row[J - 1] + 1});
    }
  }
  return Row.back();
}

std::string nearest(std::string_view Typed,
                    const std::vector<std::string> &Known) {
  return std::ranges::min(Known, {}, [&](const std::string &Word) {
    return Word.starts_with(Typed) ? 0 : editDistance(Typed, Word);
  });
}

} // namespace instr
