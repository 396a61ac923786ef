// Keeps one thread's events as they are translated, and is then their source.
#ifndef INSTR_ANALYSIS_IMPORT_OTF2_EVENTBUFFER_H
#define INSTR_ANALYSIS_IMPORT_OTF2_EVENTBUFFER_H

#include "abi/Events.h"
#include "analysis/base/Spool.h"
#include "analysis/model/EventSource.h"

namespace instr::otf2 {

class EventBuffer final : public EventSource {
public:
  explicit EventBuffer(uint64_t StartTicks) : Ticks(StartTicks) {}

  /// A time that runs backwards counts as the one before.
  void put(const abi::Event &E, uint64_t When) {
    if (Tail.size() + abi::MaxRecordSize > Block::Capacity)
      seal();
    uint8_t Bytes[abi::MaxRecordSize];
    When = std::max(When, Ticks);
    Tail.insert(Tail.end(), Bytes,
                abi::putEvent(Bytes, E.Kind, When - std::exchange(Ticks, When),
                              E.Fields, E.Count));
  }
  /// Must follow the last `put`.
  void seal() {
    Size += Tail.size();
    if (!Tail.empty())
      Blocks.emplace_back(Tail.data(), Tail.size());
    Tail = std::vector<uint8_t>();
  }
  std::unique_ptr<EventReader> open() const override {
    return std::make_unique<Reader>(*this);
  }

  uint64_t Size = 0;
  /// As `EventReader::fault` gives it, after the last event.
  std::string Fault;

private:
  struct Reader final : EventReader {
    explicit Reader(const EventBuffer &Of) : Of(Of) {}
    std::optional<EventBlock> nextBlock() override {
      if (Next == Of.Blocks.size()) {
        Fault = Of.Fault;
        return std::nullopt;
      }
      Bytes.resize(Of.Blocks[Next].size());
      Of.Blocks[Next++].read(Bytes.data());
      return EventBlock{Bytes, std::nullopt};
    }
    const std::string &fault() const override { return Fault; }

    const EventBuffer &Of;
    size_t Next = 0;
    std::vector<uint8_t> Bytes;
    std::string Fault;
  };

  std::vector<Block> Blocks;
  std::vector<uint8_t> Tail;
  uint64_t Ticks;
};

} // namespace instr::otf2

#endif
