// NVTX's ranges and marks. Its header-only library loads this adapter at its
// first call.
#include "runtime/annotations/Annotations.h"
#include "runtime/core/Process.h"

#include <bit>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

extern "C" INSTR_EXPORT int
// NOLINTNEXTLINE(readability-identifier-naming): NVTX's name for it.
InitializeInjectionNvtx2(NvtxGetExportTableFunc_t GetTable);

namespace instr::rt::nvtx {

namespace {

uint32_t regionOf(const char *Name) {
  return namedRegion(abi::Paradigm::User, abi::Role::Range,
                     Name && *Name ? Name : "(unnamed range)");
}

uint32_t regionOf(const wchar_t *Name) {
  // As UTF-8, whatever the program's locale.
  char Text[512] = {};
  for (char *Out = Text; Name && *Name && Out + 5 < std::end(Text); ++Name) {
    const auto Code = std::bit_cast<uint32_t>(*Name);
    int More = Code < 0x80 ? 0 : Code < 0x800 ? 1 : Code < 0x10000 ? 2 : 3;
    *Out++ = static_cast<char>(More ? 0xff80 >> More | Code >> 6 * More : Code);
    while (More--)
      *Out++ = static_cast<char>(0x80 | (Code >> 6 * More & 0x3f));
  }
  return regionOf(Text);
}

uint32_t regionOf(const nvtxEventAttributes_t *Event) {
  switch (Event ? Event->messageType : NVTX_MESSAGE_UNKNOWN) {
  case NVTX_MESSAGE_TYPE_ASCII:
    return regionOf(Event->message.ascii);
  case NVTX_MESSAGE_TYPE_UNICODE:
    return regionOf(Event->message.unicode);
  case NVTX_MESSAGE_TYPE_REGISTERED:
    return reinterpret_cast<uintptr_t>(Event->message.registered);
  default:
    return regionOf("");
  }
}

/// A domain's handle is a small number, and each has a stack of its own.
/// Roaming ranges have keys of their own.
using Domain = uintptr_t;

template <class Name> int pushIn(Domain In, Name Text) {
  beginRange(regionOf(Text), FirstOwnKey + In);
  // What a program gets without a tool.
  return NVTX_NO_PUSH_POP_TRACKING;
}
int popIn(Domain In) {
  endRange(FirstOwnKey + In);
  return NVTX_NO_PUSH_POP_TRACKING;
}
template <class Name> void markIn(Domain In, Name Text) {
  pushIn(In, Text);
  popIn(In);
}
std::atomic<nvtxRangeId_t> LastRange;
template <class Name> nvtxRangeId_t startIn(Domain, Name Text) {
  const nvtxRangeId_t Id = ++LastRange;
  beginRange(regionOf(Text), Id, /*Roams=*/true);
  return Id;
}
void endIn(Domain, nvtxRangeId_t Id) { endRange(Id, /*Roams=*/true); }

template <class Name> uintptr_t registerIn(Domain, Name Text) {
  return regionOf(Text);
}
/// Equal names are one domain.
template <class Name> Domain createDomain(Name Text) { return regionOf(Text); }

template <auto Function, class... Args> auto inDefault(Args... Arguments) {
  return Function(0, Arguments...);
}

void install(const NvtxExportTableCallbacks &Callbacks,
             NvtxCallbackModule Module,
             std::initializer_list<std::pair<unsigned, void *>> Functions) {
  NvtxFunctionTable Table = nullptr;
  unsigned Size = 0;
  if (Callbacks.GetModuleFunctionTable(Module, &Table, &Size))
    for (const auto &[Id, Function] : Functions)
      if (Id <= Size && Table[Id])
        *Table[Id] = reinterpret_cast<NvtxFunctionPointer>(Function);
}

template <class Function> void *address(Function *Of) {
  return reinterpret_cast<void *>(Of);
}

void installAll(const NvtxExportTableCallbacks &Callbacks) {
  using Ex = const nvtxEventAttributes_t *;
  using A = const char *;
  using W = const wchar_t *;
  install(Callbacks, NVTX_CB_MODULE_CORE,
          {{NVTX_CBID_CORE_MarkEx, address(inDefault<markIn<Ex>, Ex>)},
           {NVTX_CBID_CORE_MarkA, address(inDefault<markIn<A>, A>)},
           {NVTX_CBID_CORE_MarkW, address(inDefault<markIn<W>, W>)},
           {NVTX_CBID_CORE_RangeStartEx, address(inDefault<startIn<Ex>, Ex>)},
           {NVTX_CBID_CORE_RangeStartA, address(inDefault<startIn<A>, A>)},
           {NVTX_CBID_CORE_RangeStartW, address(inDefault<startIn<W>, W>)},
           {NVTX_CBID_CORE_RangeEnd, address(inDefault<endIn, nvtxRangeId_t>)},
           {NVTX_CBID_CORE_RangePushEx, address(inDefault<pushIn<Ex>, Ex>)},
           {NVTX_CBID_CORE_RangePushA, address(inDefault<pushIn<A>, A>)},
           {NVTX_CBID_CORE_RangePushW, address(inDefault<pushIn<W>, W>)},
           {NVTX_CBID_CORE_RangePop, address(inDefault<popIn>)}});
  install(Callbacks, NVTX_CB_MODULE_CORE2,
          {{NVTX_CBID_CORE2_DomainMarkEx, address(markIn<Ex>)},
           {NVTX_CBID_CORE2_DomainRangeStartEx, address(startIn<Ex>)},
           {NVTX_CBID_CORE2_DomainRangeEnd, address(endIn)},
           {NVTX_CBID_CORE2_DomainRangePushEx, address(pushIn<Ex>)},
           {NVTX_CBID_CORE2_DomainRangePop, address(popIn)},
           {NVTX_CBID_CORE2_DomainRegisterStringA, address(registerIn<A>)},
           {NVTX_CBID_CORE2_DomainRegisterStringW, address(registerIn<W>)},
           {NVTX_CBID_CORE2_DomainCreateA, address(createDomain<A>)},
           {NVTX_CBID_CORE2_DomainCreateW, address(createDomain<W>)}});
}

} // namespace
} // namespace instr::rt::nvtx

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t GetTable) {
  const auto *Callbacks = static_cast<const NvtxExportTableCallbacks *>(
      GetTable(NVTX_ETID_CALLBACKS));
  if (!Callbacks || !instr::rt::isRecording())
    return 0;
  instr::rt::nvtx::installAll(*Callbacks);
  return 1;
}
