#include "analysis/import/otf2/Archive.h"

#include "analysis/base/Error.h"
#include "analysis/base/InputFile.h"

#include <utility>

namespace instr::otf2 {

namespace fs = std::filesystem;

namespace {

/// libotf2 would print its complaints, and the first says most.
thread_local const char *Complaint = nullptr;

OTF2_ErrorCode noteComplaint(void *, const char *, uint64_t, const char *,
                             OTF2_ErrorCode Code, const char *, va_list) {
  if (!Complaint && Code > OTF2_SUCCESS)
    Complaint = OTF2_Error_GetDescription(Code);
  return Code;
}

/// As the end of a sentence about a file.
std::string takeComplaint() {
  const char *Text = std::exchange(Complaint, nullptr);
  return fmt::format("is damaged: libotf2 says \"{}\"",
                     Text ? Text : "cannot read it");
}

/// libotf2 takes whatever is in its buffer for the rest of a file that is cut
/// short. So a file must end as its writer ends it.
std::string faultOfEnd(const fs::path &File) {
  const InputFile In(File);
  std::array<uint8_t, 2> End{};
  // An anchor has one more byte after the mark.
  const uint64_t Back = End.size() + (File.extension() == ".otf2");
  if (!In.fault().empty())
    return In.fault();
  const bool IsWhole = In.size() > Back &&
                       In.readWhole(In.size() - Back, End) &&
                       End == std::array<uint8_t, 2>{2, 1};
  return IsWhole ? "" : "is cut short, or is no file of OTF2's";
}

using ReaderHandle =
    std::unique_ptr<OTF2_Reader, OTF2_ErrorCode (*)(OTF2_Reader *)>;

ReaderHandle openReader(const fs::path &Anchor) {
  Complaint = nullptr;
  ReaderHandle Reader(OTF2_Reader_Open(Anchor.c_str()), OTF2_Reader_Close);
  if (!Reader || OTF2_Reader_SetSerialCollectiveCallbacks(Reader.get()))
    throw Error("'{}' {}", Anchor.string(), takeComplaint());
  return Reader;
}

/// Makes a callback of a function that takes the definitions so far.
template <auto Add, class... Args>
OTF2_CallbackCode define(void *Into, Args... Values) {
  Add(*static_cast<Definitions *>(Into), Values...);
  return OTF2_CALLBACK_SUCCESS;
}

template <class Map> auto valueAt(const Map &Of, uint64_t Id) {
  const auto Found = Of.find(Id);
  return Found == Of.end() ? typename Map::mapped_type() : Found->second;
}

void addClock(Definitions &D, uint64_t Resolution, uint64_t Offset,
              uint64_t Length, uint64_t Date) {
  D.TicksPerSecond = Resolution;
  D.FirstTicks = Offset;
  D.LengthTicks = Length;
  D.Date = Date == OTF2_UNDEFINED_TIMESTAMP ? 0 : Date;
}
void addString(Definitions &D, uint32_t Id, const char *Text) {
  D.Strings[Id] = Text;
}
void addNode(Definitions &D, uint32_t Id, uint32_t Name, uint32_t, uint32_t) {
  D.Hosts[Id] = D.text(Name);
}
void addLocationGroup(Definitions &D, uint32_t Id, uint32_t Name, uint8_t,
                      uint32_t Node, uint32_t Creator) {
  D.LocationGroups[Id] = {D.text(Name), valueAt(D.Hosts, Node), Creator};
}
void addLocation(Definitions &D, uint64_t Id, uint32_t Name, uint8_t Type,
                 uint64_t, uint32_t Group) {
  D.Locations[Id] = {D.text(Name), Type, Group};
}
void addRegion(Definitions &D, uint32_t Id, uint32_t Name, uint32_t Symbol,
               uint32_t, uint8_t Role, uint8_t Paradigm, uint32_t,
               uint32_t File, uint32_t Line, uint32_t EndLine) {
  D.Regions[Id] = {D.text(Name), D.text(Symbol), D.text(File), Role,
                   Paradigm,     Line,           EndLine};
}
void addContext(Definitions &D, uint32_t Id, uint32_t Region, uint32_t,
                uint32_t) {
  D.CallingContexts[Id] = Region;
}
void addGroup(Definitions &D, uint32_t Id, uint32_t, uint8_t Type,
              uint8_t Paradigm, uint32_t Flags, uint32_t Count,
              const uint64_t *Members) {
  std::vector<uint64_t> All(Members, Members + Count);
  if (Type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
    D.Participants[Paradigm] = All;
  D.Groups[Id] = std::make_shared<GroupDef>(
      GroupDef{Type, Paradigm, std::move(All),
               (Flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0});
}
void addInterComm(Definitions &D, uint32_t Id, uint32_t Name, uint32_t First,
                  uint32_t Second, uint32_t Parent, uint32_t) {
  const auto Group = valueAt(D.Groups, First);
  if (Group && (Group->Paradigm == OTF2_PARADIGM_MPI ||
                Group->Paradigm == OTF2_PARADIGM_OPENMP))
    (Group->Paradigm == OTF2_PARADIGM_MPI ? D.Comms : D.Teams)[Id] = {
        D.text(Name), Group, valueAt(D.Groups, Second), Parent};
}
void addComm(Definitions &D, uint32_t Id, uint32_t Name, uint32_t Group,
             uint32_t Parent, uint32_t Flags) {
  addInterComm(D, Id, Name, Group, OTF2_UNDEFINED_GROUP, Parent, Flags);
}
void addWindow(Definitions &D, uint32_t Id, uint32_t Name, uint32_t Comm,
               uint32_t) {
  D.Windows[Id] = {D.text(Name), Comm};
}
void addFile(Definitions &D, uint32_t Id, uint32_t Name, uint32_t) {
  D.Files[Id] = D.text(Name);
}
void addHandle(Definitions &D, uint32_t Id, uint32_t Name, uint32_t File,
               uint8_t, uint32_t, uint32_t Comm, uint32_t) {
  D.Handles[Id] = {D.Files.contains(File) ? D.Files[File] : D.text(Name), Comm};
}
void addAttribute(Definitions &D, uint32_t Id, uint32_t Name, uint32_t,
                  uint8_t) {
  if (D.text(Name) == "instr::calls")
    D.CallsAttribute = Id;
}
void addMetricMember(Definitions &D, uint32_t Id, uint32_t Name, uint32_t,
                     uint8_t, uint8_t Mode, uint8_t Type, uint8_t, int64_t,
                     uint32_t) {
  D.MetricMembers[Id] = {D.text(Name), Mode == OTF2_METRIC_ACCUMULATED_START &&
                                           Type == OTF2_TYPE_UINT64};
}
void addMetric(Definitions &D, uint32_t Id, uint8_t Count,
               const uint32_t *Members, uint8_t, uint8_t) {
  D.Metrics[Id].assign(Members, Members + Count);
}

bool readGlobalDefinitions(OTF2_Reader *Reader, Definitions &Into) {
  OTF2_GlobalDefReader *In = OTF2_Reader_GetGlobalDefReader(Reader);
  if (!In)
    return false;
  auto *Callbacks = OTF2_GlobalDefReaderCallbacks_New();
#define INSTR_ON(Name, Add)                                                    \
  OTF2_GlobalDefReaderCallbacks_Set##Name##Callback(Callbacks, define<Add>)
  INSTR_ON(ClockProperties, addClock);
  INSTR_ON(String, addString);
  INSTR_ON(SystemTreeNode, addNode);
  INSTR_ON(LocationGroup, addLocationGroup);
  INSTR_ON(Location, addLocation);
  INSTR_ON(Region, addRegion);
  INSTR_ON(CallingContext, addContext);
  INSTR_ON(Group, addGroup);
  INSTR_ON(Comm, addComm);
  INSTR_ON(InterComm, addInterComm);
  INSTR_ON(RmaWin, addWindow);
  INSTR_ON(IoRegularFile, addFile);
  INSTR_ON(IoHandle, addHandle);
  INSTR_ON(Attribute, addAttribute);
  INSTR_ON(MetricMember, addMetricMember);
  INSTR_ON(MetricClass, addMetric);
#undef INSTR_ON
  OTF2_Reader_RegisterGlobalDefCallbacks(Reader, In, Callbacks, &Into);
  OTF2_GlobalDefReaderCallbacks_Delete(Callbacks);
  uint64_t Count = 0;
  return !OTF2_Reader_ReadAllGlobalDefinitions(Reader, In, &Count);
}

template <Kind Is, class... Args>
OTF2_CallbackCode keep(uint64_t, uint64_t Ticks, uint64_t, void *Into,
                       OTF2_AttributeList *, Args... Values) {
  static_cast<LocationReader *>(Into)->Buffered.push_back(
      {Is, Ticks, {static_cast<uint64_t>(Values)...}});
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode keepMetric(uint64_t, uint64_t Ticks, uint64_t, void *Into,
                             OTF2_AttributeList *, uint32_t Metric,
                             uint8_t Count, const OTF2_Type *Types,
                             const OTF2_MetricValue *Values) {
  for (unsigned I = 0; I < Count; ++I)
    keep<Kind::Metric>(0, Ticks, 0, Into, nullptr, Metric, I, Types[I],
                       Values[I].unsigned_int);
  return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode keepTransfer(uint64_t, uint64_t Ticks, uint64_t, void *Into,
                               OTF2_AttributeList *Attributes, uint32_t Handle,
                               uint64_t Bytes, uint64_t Id) {
  const auto Key = static_cast<LocationReader *>(Into)->CallsAttribute;
  uint64_t Calls = 1;
  if (OTF2_AttributeList_TestAttributeByID(Attributes, Key))
    OTF2_AttributeList_GetUint64(Attributes, Key, &Calls);
  return keep<Kind::IoOperationComplete>(0, Ticks, 0, Into, nullptr, Handle,
                                         Bytes, Id,
                                         std::max<uint64_t>(Calls, 1));
}

OTF2_CallbackCode keepProgram(uint64_t, uint64_t Ticks, uint64_t, void *Into,
                              OTF2_AttributeList *, uint32_t Name,
                              uint32_t Count, const uint32_t *Arguments) {
  auto &Command = static_cast<LocationReader *>(Into)->Command;
  Command = {Name};
  Command.insert(Command.end(), Arguments, Arguments + Count);
  return keep<Kind::ProgramBegin>(0, Ticks, 0, Into, nullptr);
}

} // namespace

std::string Definitions::text(OTF2_StringRef Id) const {
  return valueAt(Strings, Id);
}

fs::path Definitions::fileOf(uint64_t Location, const char *Extension) const {
  return Anchor.parent_path() / Anchor.stem() /
         (std::to_string(Location) + Extension);
}

Definitions readDefinitions(const fs::path &Anchor) {
  OTF2_Error_RegisterCallback(noteComplaint, nullptr);
  const fs::path Global = fs::path(Anchor).replace_extension(".def");
  for (const fs::path &File : {Anchor, Global})
    if (const std::string Fault = faultOfEnd(File); !Fault.empty())
      throw Error("the OTF2 archive cannot be read: '{}' {}", File.string(),
                  Fault);
  const ReaderHandle Reader = openReader(Anchor);
  Definitions D;
  D.Anchor = Anchor;
  const auto Ask = [&](auto Get) {
    char *Text = nullptr;
    Get(Reader.get(), &Text);
    const std::unique_ptr<char, void (*)(void *)> Owner(Text, free);
    return std::string(Text ? Text : "");
  };
  D.Creator = Ask(OTF2_Reader_GetCreator);
  D.Description = Ask(OTF2_Reader_GetDescription);
  OTF2_FileSubstrate Substrate = OTF2_SUBSTRATE_POSIX;
  OTF2_Reader_GetFileSubstrate(Reader.get(), &Substrate);
  if (Substrate != OTF2_SUBSTRATE_POSIX)
    throw Error("'{}' has its events in SIONlib's files or in none, and instr "
                "reads only plain files",
                Anchor.string());
  if (!readGlobalDefinitions(Reader.get(), D))
    throw Error("'{}' {}", Global.string(), takeComplaint());
  if (!D.TicksPerSecond)
    throw Error("'{}' is damaged: it defines no clock", Global.string());
  return D;
}

LocationReader::LocationReader(const Definitions &Defs, uint64_t Location)
    : CallsAttribute(Defs.CallsAttribute), File(Defs.fileOf(Location, ".def")),
      Reader(openReader(Defs.Anchor)) {
  OTF2_Reader_SelectLocation(Reader.get(), Location);
  // Without its local definitions, a record's ids may mean anything. A writer
  // that needs none may leave the file out.
  if (!InputFile(File).isMissing() && !readLocalDefinitions(Location))
    return;
  File = Defs.fileOf(Location, ".evt");
  if (Fault = faultOfEnd(File); !Fault.empty())
    return;
  if (!OTF2_Reader_OpenEvtFiles(Reader.get()))
    Events = OTF2_Reader_GetEvtReader(Reader.get(), Location);
  if (!Events) {
    Fault = takeComplaint();
    return;
  }
  auto *Callbacks = OTF2_EvtReaderCallbacks_New();
#define INSTR_ON(Name)                                                         \
  OTF2_EvtReaderCallbacks_Set##Name##Callback(Callbacks, keep<Kind::Name>);
  INSTR_OTF2_RECORDS(INSTR_ON)
#undef INSTR_ON
  OTF2_EvtReaderCallbacks_SetIoOperationCompleteCallback(Callbacks,
                                                         keepTransfer);
  OTF2_EvtReaderCallbacks_SetMetricCallback(Callbacks, keepMetric);
  OTF2_EvtReaderCallbacks_SetProgramBeginCallback(Callbacks, keepProgram);
  OTF2_Reader_RegisterEvtCallbacks(Reader.get(), Events, Callbacks, this);
  OTF2_EvtReaderCallbacks_Delete(Callbacks);
}

bool LocationReader::readLocalDefinitions(uint64_t Location) {
  if (Fault = faultOfEnd(File); !Fault.empty())
    return false;
  OTF2_DefReader *In = OTF2_Reader_OpenDefFiles(Reader.get())
                           ? nullptr
                           : OTF2_Reader_GetDefReader(Reader.get(), Location);
  if (uint64_t Count = 0;
      !In || OTF2_Reader_ReadAllLocalDefinitions(Reader.get(), In, &Count)) {
    Fault = takeComplaint();
    return false;
  }
  OTF2_Reader_CloseDefReader(Reader.get(), In);
  return true;
}

const Record *LocationReader::peek(size_t Ahead) {
  while (Ahead >= Buffered.size() && Events) {
    constexpr uint64_t Batch = 256;
    uint64_t Count = 0;
    if (OTF2_Reader_ReadLocalEvents(Reader.get(), Events, Batch, &Count))
      Fault = takeComplaint();
    if (Count < Batch || !Fault.empty()) {
      Events = nullptr;
      Reader.reset();
    }
  }
  return Ahead < Buffered.size() ? &Buffered[Ahead] : nullptr;
}

} // namespace instr::otf2
