// Turns a pack into an image, and back. A piece's tag is its section's kind,
// and its first two bytes are the process and the thread. A piece with any
// other tag goes into the file as it is.
#include "analysis/import/native/PackSections.h"
#include "driver/support/System.h"
#include "test/fuzz/Images.h"
#include "test/fuzz/Pieces.h"

namespace instr::fuzz {

std::string imageOfPack(const std::filesystem::path &Pack) {
  const InputFile In(Pack);
  std::string Start(PackMagic.size() + sizeof abi::FormatVersion, 0);
  In.read(0, Start.data(), Start.size());
  std::vector<Piece> Pieces{{0, Start}};
  SectionHeader Next{};
  for (uint64_t At = Start.size(); In.readWhole(At, Next);
       At += sizeof Next + Next.StoredSize)
    Pieces.push_back({static_cast<char>(Next.Kind),
                      std::string{static_cast<char>(Next.Process),
                                  static_cast<char>(Next.Thread)} +
                          readSection(In, At).value_or("")});
  return joinPieces(Pieces);
}

void writePack(std::string_view Image, const std::filesystem::path &Pack) {
  std::string File;
  for (const auto &[Tag, Bytes] : splitPieces(Image)) {
    const auto Kind = static_cast<SectionKind>(Tag);
    if (Kind < SectionKind::Anchor || Kind > SectionKind::Window ||
        Bytes.size() < 2) {
      File += Bytes;
      continue;
    }
    const std::string Content = Bytes.substr(2);
    File += makeSection(Kind, static_cast<uint8_t>(Bytes[0]),
                        static_cast<uint8_t>(Bytes[1]), {&Content, 1});
  }
  writeFile(Pack, File, O_TRUNC);
}

} // namespace instr::fuzz
