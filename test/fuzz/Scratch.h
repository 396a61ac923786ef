// A temporary folder.
#ifndef INSTR_TEST_FUZZ_SCRATCH_H
#define INSTR_TEST_FUZZ_SCRATCH_H

#include <cstdlib>
#include <filesystem>

namespace instr::fuzz {

struct Scratch {
  Scratch() {
    std::string Pattern =
        std::filesystem::temp_directory_path() / "instr-fuzz-XXXXXX";
    if (!mkdtemp(Pattern.data()))
      throw std::runtime_error("cannot make " + Pattern);
    Path = Pattern;
  }
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch() {
    std::error_code Ignored;
    std::filesystem::remove_all(Path, Ignored);
  }

  std::filesystem::path Path;
};

} // namespace instr::fuzz

#endif
