// libFuzzer's entry points. `--target=NAME` chooses the target, and
// `--seed-into=DIR` writes its seeds. libFuzzer ignores options with two dashes.
#include "driver/support/System.h"
#include "test/fuzz/Targets.h"

#include <fcntl.h>
#include <fmt/core.h>

namespace {

const instr::fuzz::Target *Chosen;

} // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" {

size_t LLVMFuzzerMutate(uint8_t *Data, size_t Size, size_t Most);

int LLVMFuzzerInitialize(const int *Count, char ***Arguments) {
  const auto Option = [&](std::string_view Prefix) {
    for (const std::string_view Each : std::span(*Arguments, *Count))
      if (Each.starts_with(Prefix))
        return Each.substr(Prefix.size());
    return std::string_view();
  };
  for (const instr::fuzz::Target *Each : instr::fuzz::AllTargets)
    if (Each->Name == Option("--target="))
      Chosen = Each;
  if (!Chosen) {
    fmt::print(stderr, "give --target=trace, pack or filter\n");
    exit(2);
  }
  size_t Number = 0;
  if (const std::string_view Folder = Option("--seed-into="); !Folder.empty())
    for (const std::string &Seed : Chosen->Seeds(Option("--tests=")))
      instr::writeFile(fmt::format("{}/seed-{}", Folder, Number++), Seed,
                       O_TRUNC);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  Chosen->Run({reinterpret_cast<const char *>(Data), Size});
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size, size_t Most,
                               unsigned Seed) {
  std::mt19937 Random(Seed);
  if (Random() % 3 == 0)
    return LLVMFuzzerMutate(Data, Size, Most);
  std::string Input(Data, Data + Size);
  Chosen->Mutate(Input, Random);
  return Input.copy(reinterpret_cast<char *>(Data), Most);
}
}
// NOLINTEND(readability-identifier-naming)
