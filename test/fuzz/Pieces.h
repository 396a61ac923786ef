// A fuzzer's input stands for many files or sections. It is a list of pieces
// with a mark between them, so that one can grow without a length to mend.
#ifndef INSTR_TEST_FUZZ_PIECES_H
#define INSTR_TEST_FUZZ_PIECES_H

#include <string>
#include <vector>

namespace instr::fuzz {

inline constexpr std::string_view PieceMark = "\n==\xfe";

struct Piece {
  char Tag;
  std::string Bytes;
};

inline std::vector<Piece> splitPieces(std::string_view Input) {
  std::vector<Piece> Pieces;
  while (!Input.empty()) {
    const std::string_view One = Input.substr(0, Input.find(PieceMark));
    if (!One.empty())
      Pieces.push_back({One[0], std::string(One.substr(1))});
    Input.remove_prefix(std::min(One.size() + PieceMark.size(), Input.size()));
  }
  return Pieces;
}

inline std::string joinPieces(const std::vector<Piece> &Pieces) {
  std::string Input;
  for (const Piece &Each : Pieces)
    Input.append(1, Each.Tag).append(Each.Bytes).append(PieceMark);
  return Input;
}

} // namespace instr::fuzz

#endif
