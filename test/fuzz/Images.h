// Traces and packs as fuzzers' inputs. An image has no checksums, lengths or
// compression: writing it adds them, so that a changed byte gets to the
// decoders and the model.
#ifndef INSTR_TEST_FUZZ_IMAGES_H
#define INSTR_TEST_FUZZ_IMAGES_H

#include <filesystem>
#include <string>

namespace instr::fuzz {

/// The pieces of a folder's image. Those of a stream are a header, whose
/// offsets count blocks, and its data.
enum FolderTag : char {
  AnchorTag = 'a',
  OutcomeTag = 'o',
  /// Begins a process.
  DefinitionsTag = 'd',
  ThreadTag = 't',
  /// Of the stream before it.
  ChunkTag = 'c',
  RingTag = 'r',
  TotalsTag = 's',
  /// Cuts as many bytes as it has off the file before it.
  CutTag = 'x'
};

/// Of long windows it takes only the first records.
std::string imageOfFolder(const std::filesystem::path &Trace);
void writeFolder(std::string_view Image, const std::filesystem::path &Trace);

std::string imageOfPack(const std::filesystem::path &Pack);
void writePack(std::string_view Image, const std::filesystem::path &Pack);

} // namespace instr::fuzz

#endif
