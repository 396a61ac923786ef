// A pack's sections of events give back the very bytes of their chunks, are
// small for a program that repeats itself, and are safe to read when damaged.
#include "abi/Events.h"
#include "analysis/import/native/PackColumns.h"
#include "driver/support/System.h"
#include "test/fuzz/Scratch.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <random>

namespace instr {

namespace {

using abi::EventKind;

void appendRecord(Chunk &To, EventKind Kind, uint64_t Ticks,
                  std::vector<uint64_t> Fields = {}) {
  uint8_t Bytes[abi::MaxRecordSize];
  To.Bytes.insert(
      To.Bytes.end(), Bytes,
      abi::putEvent(Bytes, Kind, Ticks, Fields.data(), Fields.size()));
}

/// What a reader makes of a stream whose only section is this.
PackedChunks readOnlySection(const std::string &Section) {
  const fuzz::Scratch Folder;
  StreamSnapshot Stream;
  Stream.Store = Folder.Path / "pack";
  Stream.Places = {0};
  writeFile(Stream.Store, Section, O_TRUNC);
  const auto In = readPackedStream(Stream);
  PackedChunks Found;
  while (In->next())
    Found.Chunks.push_back(In->chunk());
  Found.Fault = In->fault();
  return Found;
}

/// Returns the section's size.
size_t expectRoundTrip(const std::vector<Chunk> &Chunks) {
  const std::string Section = packChunks(0, 0, {Chunks, true, ""});
  const PackedChunks Found = readOnlySection(Section);
  EXPECT_EQ(Found.Fault, "");
  EXPECT_TRUE(std::ranges::equal(Found.Chunks, Chunks, {}, &Chunk::Bytes,
                                 &Chunk::Bytes));
  return Section.size();
}

/// Of every form, with numbers of every width.
Chunk randomRecords(std::mt19937_64 &Random, size_t Count) {
  const auto Number = [&] {
    const uint64_t Bits = Random();
    return Bits >> Random() % 64;
  };
  Chunk Made;
  while (Count--) {
    const auto Kind = static_cast<EventKind>(Random() % (Count % 2 ? 2 : 256));
    std::vector<uint64_t> Fields(
        Kind == EventKind::Enter ? 1 : Random() % (abi::MaxFields + 1));
    std::ranges::generate(Fields, Number);
    appendRecord(Made, Kind, Number(), Fields);
  }
  return Made;
}

constexpr size_t ExchangeCalls = 6000;

/// Halo exchanges, whose requests count up. Each of a call's two times has 4
/// bits of noise, on a clock whose step has that many quarters of a tick.
Chunk haloExchanges(uint64_t Quarters) {
  std::mt19937_64 Random(1);
  uint64_t Now = 0;
  const auto After = [&](uint64_t Steps) {
    const uint64_t Before = Now / 4;
    Now += (Steps + Random() % 16) * Quarters;
    return Now / 4 - Before;
  };
  Chunk Made;
  for (uint64_t Request = 1; Request <= ExchangeCalls / 3; ++Request) {
    appendRecord(Made, EventKind::Enter, After(40000), {1});
    appendRecord(Made, EventKind::Post, 0, {Request, 1, 2, 1});
    appendRecord(Made, EventKind::Exit, After(0));
    appendRecord(Made, EventKind::Enter, After(16), {2});
    appendRecord(Made, EventKind::Send, 0, {1, 1, 0, 8192, 0});
    appendRecord(Made, EventKind::Exit, After(64));
    appendRecord(Made, EventKind::Enter, After(0), {3});
    appendRecord(Made, EventKind::Receive, After(128),
                 {1, 1, 0, 8192, Request});
    appendRecord(Made, EventKind::Exit, 0);
  }
  return Made;
}

TEST(Pack, KeepsRecordsOfEveryForm) {
  std::mt19937_64 Random(1);
  expectRoundTrip({});
  expectRoundTrip({randomRecords(Random, 500), {}, randomRecords(Random, 500)});
}

TEST(Pack, KeepsRecordsThatNoRuntimeWrites) {
  const std::vector<std::vector<uint8_t>> Odd = {
      {8, 5, 0x80, 0, 1},                // A time with a needless byte.
      {8, 5, 1, 0x81, 0},                // Such a field.
      {8, 1, 1, 7},                      // A short enter in the general form.
      {0, 1, 1},                         // One without a region.
      {4, 9, 0, 0, 0, 0, 0, 0, 1, 0},    // A needless advance.
      {4, 0, 0, 9, 0, 0, 0, 0, 3, 0},    // An advance, and more time.
      {4, 0, 0, 9, 0, 0, 0, 0, 0, 4, 1}, // One before a general record.
      {8, 4, 9, 5},                      // A set-clock that has a time.
      {2, 0, 1}};                        // An enter that is cut short.
  std::vector<Chunk> Chunks;
  for (const std::vector<uint8_t> &Bytes : Odd) {
    Chunks.push_back({0, 0, false, {3, 0}});
    Chunks.back().Bytes.insert(Chunks.back().Bytes.end(), Bytes.begin(),
                               Bytes.end());
  }
  expectRoundTrip(Chunks);
}

TEST(Pack, KeepsGarbage) {
  std::mt19937_64 Random(2);
  std::vector<Chunk> Chunks;
  for (int I = 0; I < 64; ++I) {
    Chunks.push_back(randomRecords(Random, 10));
    std::vector<uint8_t> &Bytes = Chunks.back().Bytes;
    for (size_t At = Random() % Bytes.size(); At < Bytes.size(); At += 1 + I)
      Bytes[At] = Random();
  }
  expectRoundTrip(Chunks);
}

TEST(Pack, KeepsTimesBesideTheClocksSteps) {
  Chunk Calls = haloExchanges(104);
  for (const uint64_t Ticks : {1UL, 25UL, 26UL << 32, 1UL << 62, UINT64_MAX})
    appendRecord(Calls, EventKind::Join, Ticks);
  expectRoundTrip({Calls});
}

TEST(Pack, StoresLittleButTheNoiseOfAnIterativeProgram) {
  // That is a byte a call, and another 8 bits in the longest of six times.
  for (const uint64_t Quarters : {4, 8, 90, 98, 104, 145})
    EXPECT_LT(expectRoundTrip({haloExchanges(Quarters)}), 1.5 * ExchangeCalls)
        << Quarters;
}

TEST(Pack, RefusesColumnsThatAreCutAndSurvivesChangedOnes) {
  std::mt19937_64 Random(3);
  const std::vector<Chunk> Chunks = {randomRecords(Random, 12)};
  std::string Whole;
  for (const std::string &Part : splitIntoColumns(Chunks))
    Whole += Part;
  const auto Fits = [&](const std::string &Columns) {
    std::vector<Chunk> Filled = Chunks;
    SectionReader In(Columns);
    return joinColumns(In, Filled) && !In.failed();
  };
  EXPECT_TRUE(Fits(Whole));
  for (size_t At = 0; At < Whole.size(); ++At) {
    EXPECT_FALSE(Fits(Whole.substr(0, At))) << At;
    std::string Changed = Whole;
    Changed[At] = static_cast<char>(Random());
    Fits(Changed);
  }
}

TEST(Pack, RefusesChunksThatAreTooLargeForTheirSection) {
  Chunk Same;
  for (int I = 0; I < 10000; ++I)
    appendRecord(Same, EventKind::Enter, 1 << 20, {1});
  expectRoundTrip({Same});
  for (const uint64_t Size : {Same.Bytes.size(), 1UL << 31, UINT64_MAX}) {
    std::string Content;
    for (const uint64_t Number : {0UL, 1UL, 0UL, 0UL, Size})
      putNumber(Content, Number);
    for (const std::string &Part : splitIntoColumns({Same}))
      Content += Part;
    // This pads it for its columns only.
    EXPECT_EQ(
        readOnlySection(makeSection(SectionKind::Window, 0, 0, {&Content, 1}))
            .Fault,
        "is damaged or cut short at byte 0 of the pack");
  }
}

} // namespace

} // namespace instr
