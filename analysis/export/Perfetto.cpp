#include "analysis/export/Perfetto.h"

#include "analysis/export/Clipper.h"
#include "analysis/export/PerfettoPackets.h"
#include "analysis/passes/timeline/Arrows.h"
#include "analysis/replay/Gather.h"
#include "analysis/replay/Replay.h"

#include <bit>
#include <fmt/core.h>

namespace instr {

namespace {

/// Whether the record's fields are arguments of the call that it is in.
bool describesCall(abi::EventKind Kind) {
  using abi::EventKind;
  switch (Kind) {
  case EventKind::Failed:
  case EventKind::Polls:
  case EventKind::Blocked:
  case EventKind::FileCalls:
  case EventKind::Post:
  case EventKind::Collective:
  case EventKind::Open:
  case EventKind::Close:
  case EventKind::Access:
  case EventKind::Epoch:
  case EventKind::Io:
  case EventKind::Allocate:
  case EventKind::Free:
  case EventKind::Copy:
  case EventKind::Launch:
  case EventKind::Enqueue:
    return true;
  default:
    return false;
  }
}

/// Perfetto drops the beginning of a slice that lies deeper than 512, and its
/// end would then close an outer one. The ends of arrows need a level too.
constexpr size_t DeepestSlice = 500;

class SliceWriter final : public Visitor {
public:
  /// An arrow's end is written after its call begins, and before that ends.
  static constexpr Interleaving Orders = Interleaving::Calls;

  SliceWriter(const Trace &T, const Process &P, const Selection &Only,
              const PerSite<bool> &WantedSites, const Spool<ArrowEnd> &Ends,
              PerfettoFile &File, ByteSpool &Aside)
      : T(T), P(P), Only(Only), WantedSites(WantedSites),
        Packets(T, P, File, Aside), Tracks(P.Threads.size(), ThreadTrack(Only)),
        Arrows(Ends) {}

  void beginThread(const ThreadState &S, Time) override {
    if (Only.Threads.contains(S.Info->Number))
      Tracks[S.Info->Number].Id = Packets.addThread(*S.Info);
  }

  void enter(const ThreadState &S, Frame &F, bool, Time Now) override {
    ThreadTrack &Own = Tracks[S.Info->Number];
    if (!Own.Id || !WantedSites[F.Site])
      return;
    if (Own.Arguments.size() == DeepestSlice) {
      ++Own.TooDeep;
      HasLeftOut = true;
      return;
    }
    Own.Arguments.emplace_back();
    Own.Window.open(Now, [this, Id = Own.Id, Now, SiteId = F.Site] {
      Packets.add({TrackEvent::Begin, Id, clamp(Now), SiteId});
    });
  }

  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    ThreadTrack &Own = Tracks[S.Info->Number];
    if (F.Is == Frame::Kind::Call) {
      Own.Window.admits(Now);
      addArrowsUpTo(Now);
    }
    if (!Own.Id || !WantedSites[F.Site])
      return;
    if (Own.TooDeep) {
      --Own.TooDeep;
      return;
    }
    // Perfetto merges these with the arguments of the slice's beginning.
    if (Own.Window.close(Now))
      Packets.add({.Is = TrackEvent::End,
                   .Track = Own.Id,
                   .When = clamp(Now),
                   .Arguments = &Own.Arguments.back()});
    Own.Arguments.pop_back();
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    ThreadTrack &Own = Tracks[S.Info->Number];
    const bool IsWanted = Own.Id && Own.Window.admits(Now);

    const Frame &In = S.Stack.back();
    if (E.Kind == abi::EventKind::Counts)
      addCounts(Own, E, Now, IsWanted);
    else if (E.Kind == abi::EventKind::Value && IsWanted)
      addValue(E, Now);
    else if (Own.Id && !Own.TooDeep && In.Is == Frame::Kind::Call &&
             WantedSites[In.Site] && describesCall(E.Kind) &&
             Own.Arguments.back().empty())
      Own.Arguments.back() = describeFields(T, P, E);
  }

  void finish(bool WithDevices) {
    addArrowsUpTo(UINT64_MAX);
    for (size_t I = 0; WithDevices && I < P.Devices.Streams.size(); ++I)
      addStream(I);
    Packets.flush();
  }

  bool HasLeftOut = false;

private:
  struct ThreadTrack {
    explicit ThreadTrack(const Selection &Only) : Window(Only) {}
    /// 0 if the thread is not selected.
    uint64_t Id = 0;
    Clipper Window;
    /// Of each open slice.
    std::vector<NamedFields> Arguments;
    /// The open frames that have no slice.
    size_t TooDeep = 0;
    /// Each counter's track, and its count so far.
    std::vector<std::pair<uint64_t, uint64_t>> Counters;
  };

  Time clamp(Time When) const { return std::clamp(When, Only.From, Only.To); }

  void addArrowsUpTo(Time Now) {
    for (; Arrows.peek() && Arrows.peek()->When <= Now; Arrows.pop())
      addArrow(*Arrows.peek());
  }

  /// A flow cannot fork and a call may have many, so each end is an instant of
  /// its own inside the call.
  void addArrow(const ArrowEnd &End) {
    if (!Tracks[End.Where.Thread].Id || !WantedSites[End.Site])
      return;
    NamedFields Arguments;
    if (const uint32_t Peer = End.IsHead ? End.Of.From : End.Of.To;
        !End.IsLaunch)
      Arguments = {{"peer", Peer == None ? "unknown" : std::to_string(Peer)},
                   {"tag", std::to_string(End.Of.Tag)},
                   {"bytes", std::to_string(End.Bytes)},
                   {"comm", T.commName(End.Of.Comm)}};
    Packets.add({.Is = TrackEvent::Instant,
                 .Track = Tracks[End.Where.Thread].Id,
                 .When = End.When,
                 .Name = End.IsLaunch ? "launch"
                         : End.IsHead ? "receive"
                                      : "send",
                 .Arguments = &Arguments,
                 .Starts = End.IsHead ? 0 : End.Id,
                 .Ends = End.IsHead ? End.Id : 0});
  }

  void addCounts(ThreadTrack &Own, const abi::Event &E, Time Now,
                 bool IsWanted) {
    Own.Counters.resize(P.Counters.size());
    for (size_t I = 0; I < P.Counters.size(); ++I) {
      auto &[Track, Count] = Own.Counters[I];
      Count += E[I];
      if (!IsWanted)
        continue;
      if (!Track)
        Track = Packets.addCounter(P.Counters[I], Own.Id);
      Packets.add({.Is = TrackEvent::Counter,
                   .Track = Track,
                   .When = Now,
                   .Value = static_cast<double>(Count)});
    }
  }

  void addValue(const abi::Event &E, Time Now) {
    const RegionRef Id =
        T.Sites[P.Sites[E.as<abi::event::Value>().Region]].Region;
    uint64_t &Track = ValueTracks[Id];
    if (!Track)
      Track = Packets.addCounter(T.Regions[Id].Name, 0);
    Packets.add(
        {.Is = TrackEvent::Counter,
         .Track = Track,
         .When = Now,
         .Value = std::bit_cast<double>(E.as<abi::event::Value>().Bits)});
  }

  /// A stream's work may overlap by a little, and a track's slices may not.
  void addStream(size_t Number) {
    const DeviceStream &Stream = P.Devices.Streams[Number];
    const uint64_t Track = Packets.addTrack(
        fmt::format("GPU {} stream {}", Stream.Device, Stream.Id));
    Time Last = Only.From;
    for (size_t I = 0; I < Stream.Work.size(); ++I) {
      const DeviceWork &Work = Stream.Work[I];
      const Time Start = P.ToTime(Work.StartTicks),
                 End = P.ToTime(Work.EndTicks);
      if (End < Only.From || Start > Only.To)
        continue;
      NamedFields Arguments;
      if (Work.Bytes)
        Arguments = {{"bytes", std::to_string(Work.Bytes)}};
      Last = std::max(Last, Start);
      Packets.add({.Is = TrackEvent::Begin,
                   .Track = Track,
                   .When = Last,
                   .Site = Work.Site,
                   .Arguments = &Arguments,
                   .Ends = Work.Call ? launchId(P, Number, I) : 0});
      Last = std::clamp(End, Last, Only.To);
      Packets.add({TrackEvent::End, Track, Last});
    }
  }

  const Trace &T;
  const Process &P;
  const Selection &Only;
  const PerSite<bool> &WantedSites;
  PacketSequence Packets;
  std::vector<ThreadTrack> Tracks;
  /// By region.
  std::map<RegionRef, uint64_t> ValueTracks;
  Spool<ArrowEnd>::Reader Arrows;
};

/// By rank and in order of time. When ranks share the analysis, each list ends
/// up with the one that writes its process.
std::vector<Spool<ArrowEnd>> findArrowEnds(const Trace &T,
                                           const Selection &Only) {
  std::vector<Spool<ArrowEnd>> ByRank(T.Ranks);
  if (std::ranges::none_of(T.Processes, [](const Process &P) {
        return P.UsesMpi || !P.Devices.Streams.empty();
      }))
    return ByRank;
  Results Found(T, {});
  Sorter<ArrowEnd> Ends;
  forEachArrowEnd(T, Found.get<DependencyGraph>(), [&](const ArrowEnd &End) {
    if (Only.contains(End.Where) && Only.containsTime(End.When))
      Ends.push(End);
  });
  Ends.finish();
  auto In = Ends.read();
  size_t Selected = 0;
  for (const Process &P : T.Processes) {
    for (; In.peek() && In.peek()->Where.Rank == P.Rank; In.pop())
      if (AnalysisRanks::isRoot())
        ByRank[P.Rank].push(*In.peek());
    std::vector<Block> &Blocks = ByRank[P.Rank].seal();
    if (AnalysisRanks::Current && Only.Ranks.contains(P.Rank))
      AnalysisRanks::Current->hand(AnalysisRanks::Root, ownerOf(Selected++),
                                   Blocks);
  }
  return ByRank;
}

} // namespace

Coverage exportPerfetto(const Trace &T, const Selection &Only, bool WithDevices,
                        FILE *Out) {
  const std::vector<Spool<ArrowEnd>> Arrows = findArrowEnds(T, Only);
  PerfettoFile File{Out};
  const PerSite<bool> WantedSites = Only.sitesOf(T);
  const auto PassTurn = [&](const Process *Next) {
    while (Next != T.Processes.data() + T.Processes.size() &&
           !Only.Ranks.contains(Next->Rank))
      ++Next;
    File.Turn = AnalysisRanks::isRoot() ? Next : nullptr;
  };
  PassTurn(T.Processes.data());
  std::atomic<bool> IsCut;
  Coverage Run = gather<ByteSpool>(
      T, Only.Ranks,
      [&](const Process &P, ByteSpool &Aside) {
        SliceWriter Writer(T, P, Only, WantedSites, Arrows[P.Rank], File,
                           Aside);
        ReplayResult Result = replay(T, P, Writer);
        Writer.finish(WithDevices && Only.Threads.Ranges.empty() &&
                      Only.Module.empty());
        if (Writer.HasLeftOut)
          IsCut = true;
        return Result;
      },
      [&](const Process &P, ByteSpool &Aside) {
        Aside.drain([&](std::string_view Bytes) { File.write(Bytes); });
        PassTurn(&P + 1);
      });
  for (uint32_t Member = 0;
       AnalysisRanks::Current && Member < AnalysisRanks::Current->Size;
       ++Member) {
    bool Theirs = IsCut;
    AnalysisRanks::Current->share(Member, Theirs);
    IsCut = IsCut || Theirs;
  }
  if (IsCut)
    Run.OwnNotes.push_back(fmt::format("Calls nested deeper than {} are left "
                                       "out, since Perfetto cannot show them.",
                                       DeepestSlice));
  return Run;
}

} // namespace instr
