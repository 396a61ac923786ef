#include "analysis/model/Trace.h"

#include <fmt/format.h>

namespace instr {

std::string Trace::describeFault(const std::filesystem::path &File,
                                 std::string_view What) const {
  // Of an OTF2 archive, `Folder` is the anchor.
  const std::filesystem::path Base =
      Run.Creator.empty() ? Folder : Folder.parent_path();
  return fmt::format("'{}' {}", File.lexically_relative(Base).string(), What);
}

std::string Trace::commName(uint32_t Id) const {
  const Communicator &C = Comms[Id];
  if (!C.Name.empty())
    return C.Name;
  switch (C.Shape) {
  case abi::CommKind::World:
    return "MPI_COMM_WORLD";
  case abi::CommKind::Self:
    return "MPI_COMM_SELF";
  case abi::CommKind::Window:
    return fmt::format("window {}", Id);
  default:
    return fmt::format("communicator {}", Id);
  }
}

} // namespace instr
