#include "runtime/sampling/Stacks.h"

#include "runtime/core/AddressMap.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/core/Regions.h"
#include "runtime/core/ReturnStubs.h"
#include "runtime/dispatch/Loader.h"
#include "runtime/sampling/python/Frames.h"

#include <sys/prctl.h>

namespace instr::rt {

namespace {

struct Place {
  Module *Owner;
  FrameRule Rule;
  LocationId Location;
};
AddressMap<Place> Places;
/// The one place that stands for all code that is in no module, such as a JIT
/// compiler's.
constinit Place Nowhere{};
/// The last location that was defined.
constinit LocationId Latest{};

Place &placeOf(uintptr_t Address) {
  if (Place *Known = Places.find(Address))
    return *Known;
  const Critical Guard;
  Module *Owner = findModule(reinterpret_cast<void *>(Address));
  Place *New = Owner ? Places.find(Address) : &Nowhere;
  if (New)
    return *New;
  New = static_cast<Place *>(allocateForever(sizeof(Place)));
  if (!New)
    return Nowhere;
  *New = {Owner, FrameRule::at(Address)};
  Places.insert(Address, New);
  return *New;
}

/// `Describe` gives the definition, less its id.
uint32_t idOf(LocationId &Of, auto &&Describe) {
  if (__atomic_load_n(&Of.DefinedIn, __ATOMIC_ACQUIRE) == Generation)
    return Of.Id;
  const Critical Guard;
  if (Of.DefinedIn != Generation && openProcess()) {
    Latest = {Latest.DefinedIn == Generation ? Latest.Id + 1 : 1, Generation};
    abi::LocationDef Def = Describe();
    Of.Id = Def.Id = Latest.Id;
    define(Def);
    __atomic_store_n(&Of.DefinedIn, Generation, __ATOMIC_RELEASE);
  }
  return isRecording() ? Of.Id : 0;
}

uint32_t idOf(Place &At, uintptr_t Address) {
  return idOf(At.Location, [&] {
    return abi::LocationDef{0, moduleId(At.Owner),
                            At.Owner ? Address - At.Owner->Bias : 0};
  });
}

/// A tail call's return address is in a stub. The function that made the call
/// stands in for it.
uintptr_t seenThroughStub(uintptr_t Address) {
  const ReturnStub *Stub = returnStubAt(Address);
  return Stub ? Stub->Body : Address;
}

bool isInEntryStub(uintptr_t Address) {
  if (placeOf(Address).Owner)
    return false;
  const Critical Guard;
  return moduleOfEntry(Address);
}

/// Puts a thread's Python frames among its native ones, as those are found.
class ScriptMerger {
public:
  explicit ScriptMerger(CallStack &Into) : Into(Into) {}

  /// Adds the Python frames that a native one runs. Returns whether they stand
  /// for it.
  bool addFor(const Module *Owner, uintptr_t Address, uintptr_t CallerSp) {
    if (Frames.belongTo(Owner, Address, CallerSp)) {
      addBatch();
      AfterLastBatch = Into.Size;
    }
    return Frames.standFor(Owner);
  }

  /// Adds those whose native frame was not found.
  void finish() {
    // Else they would seem to call what starts the thread.
    if (!Frames.atEnd() && Frames.mayLagBehind() && AfterLastBatch)
      Into.Size = AfterLastBatch;
    while (!Frames.atEnd())
      addBatch();
  }

private:
  void addBatch() {
    Frames.takeBatch([&](ScriptLine &Line) {
      // As in Python's tracebacks, the dozen frames of an import are left out.
      if (Into.Size < abi::DeepestStack &&
          !Line.File.starts_with("<frozen importlib."))
        Into.Locations[Into.Size++] = locationOfLine(Line);
      return Into.Size < abi::DeepestStack;
    });
  }

  python::Frames Frames{/*IsTrusted=*/false};
  CallStack &Into;
  uint32_t AfterLastBatch = 0;
};

} // namespace

Module *moduleOfCode(uintptr_t Address) {
  return placeOf(seenThroughStub(Address)).Owner;
}
bool callsRecordedBody(uintptr_t Address) {
  return Address >= reinterpret_cast<uintptr_t>(instrCallWithWords) &&
         Address < reinterpret_cast<uintptr_t>(instrCallWithWordsEnd);
}
const FrameRule &frameRuleOf(uintptr_t Address) {
  return placeOf(Address).Rule;
}
uint32_t locationOf(uintptr_t Address) {
  Address = seenThroughStub(Address);
  return idOf(placeOf(Address), Address);
}

uint32_t locationOfLine(ScriptLine &Line) {
  return idOf(Line.Location, [&] {
    return abi::LocationDef{.Function = Line.Function,
                            .File = Line.File,
                            .Line = Line.Line,
                            .FirstLine = Line.FirstLine};
  });
}

bool takeStack(Registers From, bool Interrupted, CallStack &Into) {
  StackReader Memory(From.Sp);
  Into.Size = 0;
  // A sample in the code that the runtime writes counts as one in the
  // trampoline.
  const auto Trampoline = reinterpret_cast<uintptr_t>(instrTrampoline);
  if (Interrupted && returnStubAt(From.Ip))
    Into.Locations[Into.Size++] = locationOf(Trampoline);
  else if (Interrupted && isInEntryStub(From.Ip))
    From.Ip = Trampoline;
  const bool IsInOwnCode =
      Interrupted &&
      (Into.Size || isInCore(reinterpret_cast<void *>(From.Ip)) ||
       isAdapter(placeOf(From.Ip).Owner));
  // So does one in what a record calls, such as the system's clock; but not one
  // in a signal handler that has interrupted the record.
  bool ServesRecord = Interrupted && !IsInOwnCode && InstrThread.State > Inside;
  // A return address may lie past its function's end, so the byte before it
  // counts.
  bool IsExact = true;
  ScriptMerger Script(Into);
  for (unsigned Step = 0;
       Into.Size < abi::DeepestStack && Step < 8 * abi::DeepestStack; ++Step) {
    if (const ReturnStub *Stub = returnStubAt(From.Ip)) {
      Into.Locations[Into.Size++] = abi::RecordedCall;
      if (arch::PushesReturnAddress && From.Ip == Stub->code())
        From.Sp += sizeof(void *);
      From.Ip = Stub->ReturnAddress;
      IsExact = false;
      continue;
    }
    const uintptr_t Address = From.Ip - !IsExact;
    Place &At = placeOf(Address);
    const bool HasCaller = At.Rule.step(From, Memory);
    if (!Script.addFor(At.Owner, Address, From.Sp) &&
        Into.Size < abi::DeepestStack) {
      if (!isInCore(reinterpret_cast<void *>(Address)) ||
          (Interrupted && !Step))
        Into.Locations[Into.Size++] = idOf(At, Address);
      else if (callsRecordedBody(Address))
        Into.Locations[Into.Size++] = abi::RecordedCall;
    }
    IsExact = At.Rule.From == FrameRule::InSignalFrame;
    ServesRecord &= !IsExact;
    if (!HasCaller)
      break;
  }
  Script.finish();
  if (ServesRecord)
    Into.Locations[0] = locationOf(Trampoline);
  return IsInOwnCode || ServesRecord;
}

std::span<const uint32_t> takeCallers(std::span<uint32_t> Room) {
  Registers From = Registers::here();
  StackReader Memory(From.Sp);
  size_t Size = 0;
  for (bool IsExact = true; Size < Room.size();) {
    while (const ReturnStub *Stub = returnStubAt(From.Ip))
      From.Ip = Stub->ReturnAddress;
    const uintptr_t Address = From.Ip - !IsExact;
    Place &At = placeOf(Address);
    if (!isInCore(reinterpret_cast<void *>(Address)))
      Room[Size++] = idOf(At, Address);
    IsExact = At.Rule.From == FrameRule::InSignalFrame;
    if (!At.Rule.step(From, Memory))
      break;
  }
  return Room.first(Size);
}

uintptr_t unwindInto(const StackRange &Known) {
  Registers At = Registers::here();
  StackReader Memory(At.Sp);
  uintptr_t Top = At.Sp;
  // It ends where the stack pointer stops rising.
  for (bool IsExact = true; !Known.holds(Top); Top = At.Sp) {
    if (const ReturnStub *Stub = returnStubAt(At.Ip))
      At.Ip = Stub->ReturnAddress;
    const FrameRule &Rule = placeOf(At.Ip - !IsExact).Rule;
    IsExact = Rule.From == FrameRule::InSignalFrame;
    if (!Rule.step(At, Memory) || At.Sp <= Top)
      break;
  }
  return Top;
}

void writeStack(Recorder &Out, const CallStack &Stack) {
  CallStack &Last = ownStacks().Written;
  uint32_t Kept = 0;
  while (Kept < std::min(Last.Size, Stack.Size) &&
         Last.Locations[Last.Size - 1 - Kept] ==
             Stack.Locations[Stack.Size - 1 - Kept])
    ++Kept;
  if (Kept == Last.Size && Kept == Stack.Size)
    return;
  do {
    uint64_t Values[abi::MaxFields] = {Kept};
    size_t Count = 1;
    while (Count < abi::MaxFields && Kept < Stack.Size)
      Values[Count++] = Stack.Locations[Stack.Size - ++Kept];
    Out.write(abi::EventKind::Stack, Fields(Values, Count));
  } while (Kept < Stack.Size);
  Last.Size = Stack.Size;
  std::copy_n(Stack.Locations, Stack.Size, Last.Locations);
}

void noteThreadName() {
  char Name[sizeof ownStacks().Name] = {};
  sys(SYS_prctl, PR_GET_NAME, Name);
  if (std::ranges::equal(Name, ownStacks().Name))
    return;
  std::ranges::copy(Name, ownStacks().Name);
  define(abi::ThreadNameDef{InstrThread.Index, Name});
}

void forgetPlacesOf(const Module &M) {
  INSTR_CHECK(holdsCritical());
  Places.eraseIf([&](const Place &At) { return At.Owner == &M; });
}

} // namespace instr::rt
