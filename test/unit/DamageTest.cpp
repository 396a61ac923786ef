// No damage to a trace makes a reader fail other than by saying so.
#include "analysis/export/Dump.h"
#include "analysis/export/Otf2.h"
#include "analysis/export/Perfetto.h"
#include "analysis/render/Html.h"
#include "analysis/render/Render.h"
#include "analysis/views/Views.h"
#include "driver/support/System.h"
#include "test/fuzz/Readers.h"
#include "test/unit/TraceBuilder.h"
#include "test/unit/ViewRows.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <random>

namespace instr {

using abi::EventKind;
namespace fs = std::filesystem;

namespace {

/// Runs the dump and the views. Returns the faults found. With a turn, it runs
/// one view in five, unless scripts/test-long has asked for all.
size_t readEveryWay(const Trace &T, std::optional<size_t> Turn = {}) {
  if (getenv("TEST_EVERY_VIEW"))
    Turn.reset();
  Coverage Run;
  Results Found(T, {});
  for (const View &V : allViews()) {
    if (Turn && ++*Turn % 5)
      continue;
    const Report R = buildReport(V, Found, {}, Run);
    EXPECT_FALSE((renderText(R, {}) + renderCsv(R) + renderJson(R)).empty());
  }
  FILE *Nowhere = tmpfile();
  if (!Nowhere)
    throw std::runtime_error("no temporary file");
  Run = dumpTrace(T, {}, Nowhere);
  fclose(Nowhere);
  return Run.Faults.size();
}

void addSoundProcess(TraceBuilder &B) {
  ProcessBuilder &P = B.process();
  P.rank(0, 2);
  const uint32_t Function = P.region("function");
  ThreadBuilder &Main = P.thread();
  for (Time I = 0; I < 12; ++I)
    Main.enter(10 * I, Function)
        .event(10 * I, EventKind::Send, {1, 1, 0, 8})
        .exit(10 * I + 5);
  P.exit(200);
}

void forEachStream(const TraceBuilder &B, const auto &Damage) {
  for (const auto &Entry : fs::directory_iterator(B.Folder / "process-100")) {
    const std::string Sound = readFile(Entry).value_or("");
    for (size_t At = 0; At < Sound.size(); ++At) {
      SCOPED_TRACE(Entry.path().string() + " at " + std::to_string(At));
      Damage(Entry.path(), Sound, At);
    }
    writeFile(Entry, Sound, O_TRUNC);
  }
}

TEST(Damage, ACutAtAnyByteIsFound) {
  TraceBuilder B;
  addSoundProcess(B);
  ASSERT_EQ(readEveryWay(B.write()), 0U);
  forEachStream(B,
                [&](const fs::path &File, const std::string &Sound, size_t At) {
                  writeFile(File, Sound.substr(0, At), O_TRUNC);
                  EXPECT_GT(readEveryWay(openTrace(B.Folder), At), 0U);
                });
}

TEST(Damage, AChangedByteIsFoundOrChangesNoCount) {
  TraceBuilder B;
  addSoundProcess(B);
  B.write();
  forEachStream(B, [&](const fs::path &File, std::string Bytes, size_t At) {
    Bytes[At] ^= 0x55;
    writeFile(File, Bytes, O_TRUNC);
    const Trace T = openTrace(B.Folder);
    const Coverage Run = resultOf<Profile>(T).Run;
    EXPECT_TRUE(readEveryWay(T, At) || Run.Events == 36 ||
                !Run.endingNotes(T).empty());
  });
}

TEST(Damage, AnUnknownKindOfEventIsSkippedAndNamed) {
  TraceBuilder B;
  ProcessBuilder &P = B.process();
  P.thread()
      .enter(0, P.region("function"))
      .event(10, static_cast<EventKind>(90), {1, 2, 3})
      .exit(100);
  P.exit(100);
  const Trace T = B.write();
  EXPECT_EQ(readEveryWay(T), 0U);
  EXPECT_EQ(rowsOf(T, "hotspots", {"name", "self_s"}), Lines{"function 100"});
  const Lines Notes = resultOf<Profile>(T).Run.notes(T);
  ASSERT_EQ(Notes.size(), 1U);
  EXPECT_NE(Notes[0].find("does not know"), std::string::npos) << Notes[0];
  for (const fuzz::Reader &Each : fuzz::allReaders())
    EXPECT_NO_THROW(Each.Read(T)) << Each.Name;
}

TEST(Damage, TeamsAndTasksNeedOpenMPsRegions) {
  for (const EventKind Kind : {EventKind::Fork, EventKind::TeamBegin,
                               EventKind::TaskCreate, EventKind::TaskBegin}) {
    TraceBuilder B;
    // Its region is taken for this one, which has the same name and role.
    B.process().region("GOMP_parallel", abi::Paradigm::OpenMP,
                       abi::Role::Parallel);
    ProcessBuilder &P = B.process();
    P.region("GOMP_parallel", abi::Paradigm::User, abi::Role::Parallel);
    P.thread().event(1, Kind, {1, 1});
    const Trace T = B.write();
    EXPECT_EQ(resultOf<Profile>(T).Run.Faults.size(), 1U);
    for (const fuzz::Reader &Each : fuzz::allReaders())
      EXPECT_NO_THROW(Each.Read(T)) << Each.Name;
  }
}

TEST(Damage, NoNameSteersATerminalOrASpreadsheet) {
  const auto WriteWith = [](TraceBuilder &B, const std::string &Name) {
    ProcessBuilder &P = B.process();
    P.rank(0, 1);
    P.define(abi::CommNameDef{1, Name});
    P.define(abi::OmissionDef{Name});
    P.define(abi::DeviceStatusDef{1, Name});
    P.define(abi::ModuleDef{1, Name, Name});
    P.define(abi::LocationDef{1, 1, 64});
    ThreadBuilder &Main = P.thread();
    P.define(abi::ThreadNameDef{0, Name});
    using enum abi::Role;
    uint32_t Id = 0;
    for (const auto &[Paradigm, Role] :
         {std::pair(abi::Paradigm::User, Function),
          {abi::Paradigm::User, Value},
          {abi::Paradigm::Mpi, PointToPoint},
          {abi::Paradigm::OpenMP, Loop},
          {abi::Paradigm::Cuda, Kernel},
          {abi::Paradigm::Threads, LockWait}}) {
      P.define(
          abi::RegionDef{++Id, Paradigm, Role, 1, 0, 7, 7, Name, Name, Name});
      P.define(abi::DeviceWorkDef{0, 0, Id, Id});
      const Time Now = Id * Time{1000000};
      Main.enter(Now, Id)
          .event(Now, EventKind::Value, {Id, 0})
          .event(Now, EventKind::Stack, {0, 1})
          .event(Now, EventKind::Sample, {0, 100})
          .event(Now, EventKind::Send, {1, 0, 0, 8});
    }
    P.define(abi::CountersDef{Name});
    return B.write();
  };
  for (const char *Name :
       {"\x1b[2J\r\x7f\xc2\x9b", "=1+1", " +a,@b", "\"-c\n=d"}) {
    TraceBuilder B;
    const Trace T = WriteWith(B, Name);
    for (const fuzz::Reader &Each : fuzz::allReaders())
      EXPECT_NO_THROW(Each.Read(T)) << Each.Name << ' ' << Name;
  }
}

TEST(Damage, RandomRecordsInAnyOrderStayNested) {
  constexpr EventKind Kinds[] = {
      EventKind::Enter,     EventKind::Exit,      EventKind::Fork,
      EventKind::Join,      EventKind::TeamBegin, EventKind::TeamEnd,
      EventKind::Unwind,    EventKind::Resume,    EventKind::Fork,
      EventKind::TeamBegin, EventKind::Send,      EventKind::Collective,
      EventKind::Post,      EventKind::Await,     EventKind::Done,
      EventKind::Polls};
  std::mt19937 Random(1);
  for (int Round = 0; Round < 200; ++Round) {
    SCOPED_TRACE(Round);
    TraceBuilder B;
    ProcessBuilder &P = B.process();
    P.rank(0, 3);
    P.region("GOMP_parallel", abi::Paradigm::OpenMP, abi::Role::Parallel);
    for (int Thread = 0; Thread < 3; ++Thread) {
      ThreadBuilder &Events = P.thread();
      for (Time Now = 0; Now < 40; Now += Random() % 3)
        Events.event(Now, Kinds[Random() % std::size(Kinds)],
                     {1, 1 + Random() % 2, Random() % 3});
    }
    const Trace T = B.write();
    readEveryWay(T, Round);
    // No thread can be charged for more than the run lasted.
    EXPECT_LE(resultOf<Profile>(T).total(), 3 * 40U);
    fs::create_directory(B.Folder / "otf2");
    exportOtf2(T, B.Folder / "otf2");
    Selection Window;
    Window.From = Round % 20;
    Window.To = 25;
    fs::create_directory(B.Folder / "cut");
    exportOtf2(T, B.Folder / "cut", true, Window);
    const std::unique_ptr<FILE, int (*)(FILE *)> Nowhere(tmpfile(), fclose);
    exportPerfetto(T, Window, true, Nowhere.get());
    Coverage Run;
    Results Found(T, {});
    EXPECT_TRUE(
        renderHtml(Found, {}, allViews()[0], Run).ends_with("</html>\n"));
  }
}

} // namespace

} // namespace instr
