#include "analysis/export/PerfettoPackets.h"

#include "analysis/base/Error.h"
#include "analysis/base/Format.h"
#include "analysis/model/Names.h"

#include <charconv>
#include <cstring>
#include <protozero/pbf_writer.hpp>

namespace instr {

namespace {

using Pbf = protozero::pbf_writer;

/// The field numbers of Perfetto's protos/perfetto/trace.
namespace proto {
namespace trace {
enum : uint8_t { Packet = 1 };
}
namespace packet {
enum : uint8_t {
  Timestamp = 8,
  Sequence = 10,
  Event = 11,
  Interned = 12,
  Flags = 13,
  Track = 60
};
enum : uint8_t { StateCleared = 1, NeedsState = 2 };
} // namespace packet
namespace track {
enum : uint8_t {
  Uuid = 1,
  Name = 2,
  Process = 3,
  Thread = 4,
  Parent = 5,
  Counter = 8
};
enum : uint8_t { Pid = 1, Tid = 2, ThreadName = 5, ProcessName = 6 };
} // namespace track
namespace event {
enum : uint8_t {
  CategoryId = 3,
  Argument = 4,
  Type = 9,
  NameId = 10,
  Track = 11,
  Name = 23,
  SourceId = 34,
  Value = 44,
  Flow = 47,
  TerminatingFlow = 48
};
}
namespace argument {
enum : uint8_t { Unsigned = 3, Text = 6, Name = 10 };
}
namespace interned {
enum : uint8_t { Category = 1, EventName = 2, Source = 4 };
enum : uint8_t { Id = 1, Name = 2, Line = 4 };
} // namespace interned
} // namespace proto

void addArgument(Pbf &Event, const std::string &Name,
                 const std::string &Value) {
  Pbf Argument(Event, proto::event::Argument);
  Argument.add_string(proto::argument::Name, Name);
  uint64_t Number = 0;
  const char *End = Value.data() + Value.size();
  if (const auto Parsed = std::from_chars(Value.data(), End, Number);
      Parsed.ec == std::errc() && Parsed.ptr == End)
    Argument.add_uint64(proto::argument::Unsigned, Number);
  else
    Argument.add_string(proto::argument::Text, printable(Value));
}

/// Real ids repeat across hosts, and Perfetto would merge those processes.
int32_t uniquePidOf(const Process &P) {
  return static_cast<int32_t>(P.Rank + 1);
}

} // namespace

void PacketSequence::addPacket(auto Fill) {
  {
    Pbf Whole(Buffer);
    Pbf Packet(Whole, proto::trace::Packet);
    Packet.add_uint32(proto::packet::Sequence, P.Rank + 2);
    Packet.add_uint32(proto::packet::Flags, ProcessTrack
                                                ? proto::packet::NeedsState
                                                : proto::packet::StateCleared);
    Fill(Packet);
  }
  constexpr size_t FlushSize = 1 << 16;
  if (Buffer.size() >= FlushSize)
    flush();
}

uint64_t PacketSequence::describeTrack(auto Fill) {
  const uint64_t Id = uint64_t{++Tracks} * T.Ranks + P.Rank;
  addPacket([&](Pbf &Packet) {
    Pbf Track(Packet, proto::packet::Track);
    Track.add_uint64(proto::track::Uuid, Id);
    Fill(Track, Id);
  });
  return Id;
}

PacketSequence::PacketSequence(const Trace &T, const Process &P,
                               PerfettoFile &File, ByteSpool &Aside)
    : T(T), P(P), File(File), Aside(Aside), SiteIds(T.Sites.size()) {
  ProcessTrack = describeTrack([&](Pbf &Track, uint64_t) {
    Pbf Own(Track, proto::track::Process);
    Own.add_int32(proto::track::Pid, uniquePidOf(P));
    Own.add_string(proto::track::ProcessName,
                   printable(fmt::format("rank {}: {} (pid {} on {})", P.Rank,
                                         baseName(P.Program), P.Pid, P.Host)));
  });
}

uint64_t PacketSequence::addThread(const Thread &Of) {
  return describeTrack([&](Pbf &Track, uint64_t Id) {
    Pbf Own(Track, proto::track::Thread);
    Own.add_int32(proto::track::Pid, uniquePidOf(P));
    Own.add_int32(proto::track::Tid, Of.IsMain
                                         ? uniquePidOf(P)
                                         : static_cast<int32_t>(T.Ranks + Id));
    Own.add_string(
        proto::track::ThreadName,
        printable(fmt::format("thread {}{}{}", Of.Number,
                              Of.Name.empty() ? "" : ": ", Of.Name)));
  });
}

uint64_t PacketSequence::addTrack(const std::string &Name) {
  return describeTrack([&](Pbf &Track, uint64_t) {
    Track.add_uint64(proto::track::Parent, ProcessTrack);
    Track.add_string(proto::track::Name, Name);
  });
}

uint64_t PacketSequence::addCounter(const std::string &Name, uint64_t Parent) {
  return describeTrack([&](Pbf &Track, uint64_t) {
    Track.add_uint64(proto::track::Parent, Parent ? Parent : ProcessTrack);
    Track.add_string(proto::track::Name, printable(Name));
    Track.add_message(proto::track::Counter, "", 0);
  });
}

void PacketSequence::intern(SiteRef SiteId) {
  namespace interned = proto::interned;
  constexpr const char *Categories[abi::ParadigmCount] = {
      "user", "mpi", "openmp", "cuda", "pthread", "io"};
  const Site &At = T.Sites[SiteId];
  const Region &Of = T.Regions[At.Region];
  SiteIds[SiteId] = ++Sites;
  addPacket([&](Pbf &Packet) {
    Pbf Data(Packet, proto::packet::Interned);
    const auto Add = [&](unsigned Kind, uint64_t Id, const std::string &Name,
                         uint32_t Line = 0) {
      Pbf Entry(Data, Kind);
      Entry.add_uint64(interned::Id, Id);
      Entry.add_string(interned::Name, printable(Name));
      if (Line)
        Entry.add_uint32(interned::Line, Line);
    };
    Add(interned::EventName, Sites, Of.Name);
    if (At.Line)
      Add(interned::Source, Sites, At.File, At.Line);
    if (const auto Paradigm = static_cast<unsigned>(Of.Paradigm);
        !(Paradigms >> Paradigm & 1)) {
      Paradigms |= 1U << Paradigm;
      Add(interned::Category, Paradigm + 1, Categories[Paradigm]);
    }
  });
}

void PacketSequence::add(const TrackEvent &E) {
  namespace event = proto::event;
  if (E.Site != NoSite && !SiteIds[E.Site])
    intern(E.Site);
  addPacket([&](Pbf &Packet) {
    Packet.add_uint64(proto::packet::Timestamp, E.When);
    Pbf Event(Packet, proto::packet::Event);
    Event.add_enum(event::Type, E.Is);
    Event.add_uint64(event::Track, E.Track);
    if (E.Site != NoSite) {
      Event.add_uint64(event::NameId, SiteIds[E.Site]);
      Event.add_uint64(event::CategoryId,
                       static_cast<unsigned>(T.regionOf(E.Site).Paradigm) + 1);
      if (T.Sites[E.Site].Line)
        Event.add_uint64(event::SourceId, SiteIds[E.Site]);
    }
    if (E.Name)
      Event.add_string(event::Name, E.Name);
    if (E.Arguments)
      for (const auto &[Name, Value] : *E.Arguments)
        addArgument(Event, Name, Value);
    if (E.Starts)
      Event.add_fixed64(event::Flow, E.Starts);
    if (E.Ends)
      Event.add_fixed64(event::TerminatingFlow, E.Ends);
    if (E.Is == TrackEvent::Counter)
      Event.add_double(event::Value, E.Value);
  });
}

void PerfettoFile::write(std::string_view Bytes) const {
  if (fwrite(Bytes.data(), 1, Bytes.size(), Out) != Bytes.size())
    throw Error("cannot write the Perfetto trace: {}", strerror(errno));
}

void PacketSequence::flush() {
  if (File.Turn == &P) {
    Aside.drain([&](std::string_view Bytes) { File.write(Bytes); });
    File.write(Buffer);
  } else {
    Aside.push(Buffer);
  }
  Buffer.clear();
}

} // namespace instr
