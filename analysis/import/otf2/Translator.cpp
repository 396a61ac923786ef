// The order of the threads, their stacks of regions, and metrics.
#include "analysis/import/otf2/Translator.h"

#include <bit>
#include <queue>

namespace instr::otf2 {

const Record *Translator::ThreadTranslation::next(size_t &Ahead) {
  const Record *R = nullptr;
  do
    R = In.peek(Ahead++);
  while (R && R->Is == Kind::Metric);
  return R;
}

void Translator::ThreadTranslation::refuse(const char *What) {
  Out->Fault = std::string("is damaged: it has ") + What;
}

Translation Translator::run() {
  P.Sites = {NoSite};
  P.Points = {NoPoint};
  P.Objects.resize(1);
  P.Comms.resize(1);
  // A process's first communicator is its world.
  for (uint32_t Id = T.Comms.size(); P.UsesMpi && P.Comms.size() == 1 && Id--;)
    if (T.Comms[Id].Shape == abi::CommKind::World &&
        std::ranges::count(T.Comms[Id].Members, P.Rank))
      useComm(Id);

  std::deque<ThreadTranslation> Threads;
  using Turn = std::pair<uint64_t, size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> Due;
  for (const uint64_t Location : Locations) {
    if (Defs.Locations.at(Location).Type != OTF2_LOCATION_TYPE_CPU_THREAD) {
      addStream(Location);
      continue;
    }
    ThreadTranslation &S = Threads.emplace_back(Defs, Location);
    S.Number = P.Threads.size();
    const Record *First = S.In.peek();
    S.Now = First ? First->Ticks : 0;
    S.Out = std::make_shared<EventBuffer>(S.Now);
    Thread &New = P.Threads.emplace_back();
    New.Number = New.StoredAs = S.Number;
    New.IsMain = !S.Number;
    New.Tid = S.Number + 1;
    New.Name = Defs.Locations.at(Location).Name;
    New.StartTicks = S.Now;
    New.Events = S.Out;
    if (First) {
      Found.FirstTicks = std::min(Found.FirstTicks, S.Now);
      Due.emplace(S.Now, S.Number);
    }
  }
  while (!Due.empty()) {
    ThreadTranslation &S = Threads[Due.top().second];
    Due.pop();
    for (const Record *Next = nullptr;
         S.Out->Fault.empty() && (Next = S.In.peek());) {
      if (!Due.empty() && Next->Ticks > Due.top().first) {
        Due.emplace(Next->Ticks, S.Number);
        break;
      }
      const Record R = *Next;
      S.In.pop();
      // The anchor's length is no bound, since some writers only guess it.
      constexpr uint64_t Year = 365 * 24 * 3600, LongestStep = 1ULL << 55;
      if (const uint64_t Step = std::max(R.Ticks, S.Now) - S.Now;
          Step > LongestStep || Step / Defs.TicksPerSecond > Year) {
        S.refuse("a time that lies years after the one before");
        break;
      }
      S.Now = std::max(S.Now, R.Ticks);
      apply(S, R);
    }
  }
  for (ThreadTranslation &S : Threads)
    finish(S);
  Found.ReceivesWithoutEnd += Posted.size();
  return std::move(Found);
}

void Translator::finish(ThreadTranslation &S) {
  Thread &Own = P.Threads[S.Number];
  S.Out->seal();
  if (S.Out->Fault.empty())
    S.Out->Fault = S.In.Fault;
  Own.File = S.In.File;
  Own.Bytes = S.Out->Size;
  // A worker's last barrier lasts until another thread's join.
  Own.ClosedTicks = Own.IsMain || S.IsWorker ? 0 : S.Now;
  Found.LastTicks = std::max(Found.LastTicks, S.Now);
  if (Found.Command.empty())
    for (const uint32_t Word : S.In.Command)
      Found.Command.push_back(Defs.text(Word));
}

void Translator::addStream(uint64_t Location) {
  LocationReader In(Defs, Location);
  DeviceStream Stream{0, static_cast<uint32_t>(P.Devices.Streams.size()), {}};
  // Score-P and instr both name a stream so.
  if (unsigned Device = 0, Id = 0;
      // NOLINTNEXTLINE(bugprone-unchecked-string-*): any will do.
      sscanf(Defs.Locations.at(Location).Name.c_str(), "CUDA[%u:%u]", &Device,
             &Id) == 2)
    Stream = {Device, Id, {}};
  for (size_t Depth = 0; const Record *R = In.peek(); In.pop())
    if (const SiteRef Site = siteOf(R, true); Site != NoSite && !Depth++) {
      DeviceWork &Work = Stream.Work.emplace_back();
      Work.Site = Site;
      Work.StartTicks = Work.EndTicks = R->Ticks;
      Found.FirstTicks = std::min(Found.FirstTicks, R->Ticks);
    } else if (siteOf(R, false) != NoSite && Depth) {
      if (!--Depth)
        Stream.Work.back().EndTicks = R->Ticks;
    }
  if (!In.Fault.empty())
    Found.Faults.push_back(T.describeFault(In.File, In.Fault));
  P.Devices.Streams.push_back(std::move(Stream));
}

SiteRef Translator::siteOf(const Record *R, bool Enters) const {
  if (!R)
    return NoSite;
  uint64_t Region = (*R)[0];
  if (R->Is == (Enters ? Kind::CallingContextEnter : Kind::CallingContextLeave))
    Region = Defs.CallingContexts.contains(Region)
                 ? Defs.CallingContexts.at(Region)
                 : OTF2_UNDEFINED_REGION;
  else if (R->Is != (Enters ? Kind::Enter : Kind::Leave))
    return NoSite;
  const auto Site = Known.Sites.find(Region);
  return Site == Known.Sites.end() ? NoSite : Site->second;
}

uint64_t Translator::idOf(SiteRef Site) {
  const auto [Id, IsNew] = SiteIds.try_emplace(Site, P.Sites.size());
  if (IsNew) {
    P.Sites.push_back(Site);
    P.UsesOpenMP |= T.regionOf(Site).Paradigm == abi::Paradigm::OpenMP;
  }
  return Id->second;
}

void Translator::apply(ThreadTranslation &S, const Record &R) {
  switch (R.Is) {
  case Kind::Enter:
  case Kind::CallingContextEnter:
    if (const SiteRef Site = siteOf(&R, true); Site != NoSite)
      enter(S, Site);
    else if (R.Is != Kind::Enter || !Known.Sites.contains(R[0]))
      S.refuse("events of a region that is not defined");
    return;
  case Kind::Leave:
  case Kind::CallingContextLeave:
    if (const SiteRef Site = siteOf(&R, false); Site != NoSite)
      leave(S, Site);
    else if (R.Is != Kind::Leave || !Known.Sites.contains(R[0]))
      S.refuse("events of a region that is not defined");
    return;
  case Kind::Metric:
    return addMetric(S, R);
  case Kind::CallingContextSample:
    ++Found.Samples;
    return;
  case Kind::BufferFlush:
    ++Found.Flushes;
    return;
  case Kind::MeasurementOnOff:
    Found.Pauses += R[0] == OTF2_MEASUREMENT_OFF;
    return;
  default:
    if (!applyThreads(S, R))
      applyMpi(S, R);
  }
}

void Translator::enter(ThreadTranslation &S, SiteRef Site) {
  using abi::Role;
  const Region &R = T.regionOf(Site);
  const Open In = S.Stack.empty() ? Open{NoSite, Open::Silent} : S.Stack.back();
  // The team's records have opened its parallel region.
  if (In.Is == Open::Member && In.Site == Site)
    return;
  // EZTrace and TAU put a region round a worker's whole life, idle or not.
  size_t Ahead = 0;
  if (const Record *Next = S.Stack.empty() ? S.next(Ahead) : nullptr;
      Next && Next->Is == Kind::ThreadTeamBegin)
    return S.Stack.push_back({Site, Open::Silent});
  if (In.Is == Open::Member && endsMembersPart(S, Site)) {
    close(S);
    return S.Stack.push_back({Site, Open::Silent});
  }
  // Score-P has the body of a critical section inside the wait for it.
  if (In.Is == Open::Call && R.Role != Role::Function &&
      T.regionOf(In.Site).WaitsFor == R.Role)
    close(S);
  if (R.Role == Role::Task && std::get<2>(S.Task)) {
    S.put(abi::event::TaskBegin{idOf(Site), taskDelta(S, S.Task), 0, 0});
    return S.Stack.push_back({Site, Open::Task});
  }
  S.put(abi::event::Enter{idOf(Site)});
  S.Stack.push_back({Site, Open::Call});
  if (R.Role == Role::LockWait || R.Role == Role::Wait)
    beginWait(S, R);
}

void Translator::leave(ThreadTranslation &S, SiteRef Site) {
  // A search without a bound could take time by the square.
  constexpr size_t MostSkipped = 1000;
  size_t Size = S.Stack.size();
  while (Size && S.Stack[Size - 1].Site != Site &&
         S.Stack.size() - Size < MostSkipped)
    --Size;
  const bool IsOpen = Size && S.Stack[Size - 1].Site == Site;
  // A team's end may come before or after its region's.
  if (T.Sites[Site].EndBarrier == NoSite)
    Found.MisplacedLeaves += !IsOpen || Size != S.Stack.size();
  else if (Size != S.Stack.size())
    return;
  if (IsOpen)
    closeDownTo(S, Size - 1);
}

void Translator::close(ThreadTranslation &S) {
  const auto Was = std::exchange(S.Stack.back().Is, Open::Silent);
  if (Was == Open::Call) {
    abi::Event Exit;
    Exit.Kind = abi::EventKind::Exit;
    Exit.Count = 0;
    S.Out->put(Exit, S.Now);
  } else if (Was == Open::Member) {
    S.put(abi::event::TeamEnd{});
  } else if (Was == Open::Task) {
    size_t Ahead = 0;
    const Record *Next = S.next(Ahead);
    if (Next && Next->Is == Kind::ThreadTaskComplete)
      S.put(abi::event::TaskEnd{});
    else
      S.put(abi::event::TaskSuspend{});
  }
}

void Translator::closeDownTo(ThreadTranslation &S, size_t Size) {
  for (; S.Stack.size() > Size; S.Stack.pop_back())
    close(S);
}

void Translator::addMetric(ThreadTranslation &S, const Record &R) {
  const auto Members = Defs.Metrics.find(R[0]);
  if (Members == Defs.Metrics.end() || R[1] >= Members->second.size())
    return;
  const uint32_t Member = Members->second[R[1]];
  const uint64_t Type = R[2], Bits = R[3];
  if (const auto Slot = Known.CounterSlots.find(Member);
      Slot != Known.CounterSlots.end()) {
    uint64_t &Before = S.Counts[Slot->second];
    S.Changes.Fields[Slot->second] += Bits - std::min(Bits, Before);
    S.Changes.Count = Known.Counters.size();
    Before = Bits;
    if (P.Counters.empty())
      P.Counters = Known.Counters;
  } else if (const auto Value = Known.Values.find(Member);
             Value != Known.Values.end()) {
    S.put(abi::event::Value{
        idOf(Value->second),
        Type == OTF2_TYPE_DOUBLE
            ? Bits
            : std::bit_cast<uint64_t>(
                  Type == OTF2_TYPE_INT64
                      ? static_cast<double>(static_cast<int64_t>(Bits))
                      : static_cast<double>(Bits))});
  }
  if (S.Changes.Count && R[1] + 1 == Members->second.size())
    S.Out->put(std::exchange(S.Changes, {abi::EventKind::Counts, 0, {}}),
               S.Now);
}

Translator::Foresight &Translator::foresight() {
  if (Foreseen)
    return *Foreseen;
  Foresight &Own = Foreseen.emplace();
  for (const uint64_t Location : Locations) {
    ThreadTranslation S(Defs, Location);
    for (; const Record *R = S.In.peek(); S.In.pop())
      if (R->Is == Kind::ThreadTeamBegin)
        ++S.TeamCounts[(*R)[0]];
      else if (R->Is == Kind::ThreadTaskSwitch)
        S.Task = S.taskOf(*R);
      else if (R->Is == Kind::NonBlockingCollectiveComplete)
        Own.Collectives.emplace((*R)[5], *R);
      else if (const SiteRef Site = siteOf(R, true);
               Site != NoSite && T.regionOf(Site).Role == abi::Role::Task)
        Own.Tasks.try_emplace(S.Task, Own.Tasks.size() + 1, Site);
  }
  return Own;
}

} // namespace instr::otf2
