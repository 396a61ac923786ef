#include "runtime/sampling/python/Interpreter.h"

#include "abi/Python.h"
#include "runtime/core/BinaryFile.h"
#include "runtime/core/ProcessFolder.h"

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>

namespace instr::rt::python {

namespace {

Interpreter Found;
std::atomic<const Interpreter *> Loaded;

/// In the form of PY_VERSION_HEX, which has a symbol only since 3.11.
uint32_t versionOf(const Module &M, const BinaryFile &File) {
  if (const auto *Number = File.definitionOf("Py_Version"))
    return *reinterpret_cast<const uint32_t *>(M.Bias + Number->st_value);
  const auto *Query = File.definitionOf("Py_GetVersion");
  if (!Query)
    return 0;
  char *Rest = reinterpret_cast<char *(*)()>(M.Bias + Query->st_value)();
  const uint32_t Major = strtoul(Rest, &Rest, 10);
  constexpr uint32_t Final = 0xf0;
  return Major << 24 | strtoul(Rest + 1, nullptr, 10) << 16 | Final;
}

/// The sizes that two of its types give for their objects tell the build, and
/// show one that has more fields than usual, as --with-trace-refs makes.
const Layout *layoutOf(uint32_t Version, uintptr_t BytesType,
                       uintptr_t CodeType) {
  constexpr uint32_t ReleaseCandidate = 0xc0;
  if (Version >> 24 != 3 || (Version & 0xff) < ReleaseCandidate)
    return nullptr;
  for (const Layout &Each : Layouts) {
    const auto BasicSize = [&](uintptr_t Type) {
      return *reinterpret_cast<const size_t *>(Type + Each.header() + 16);
    };
    if (Each.Minor == (Version >> 16 & 0xff) &&
        BasicSize(BytesType) == Each.bytesStart() + 1 &&
        (!Each.Bytecode || BasicSize(CodeType) == Each.Bytecode))
      return &Each;
  }
  return nullptr;
}

void noteUnreadable(const Interpreter &Python) {
  static std::atomic<uint32_t> SaidIn{UINT32_MAX};
  if (SaidIn.exchange(Generation) == Generation)
    return;
  char Buffer[200];
  TextBuilder Text(Buffer, sizeof Buffer);
  Text << "Python's functions and lines are not shown, because ";
  if (Python.Offsets)
    Text << "the interpreter itself was built with instr";
  else if (!Python.Version)
    Text << "the interpreter is not CPython";
  else
    Text << "instr does not know this build of Python "
         << (Python.Version >> 24) << "." << (Python.Version >> 16 & 0xff)
         << "; it knows 3." << Layouts[0].Minor << " to 3."
         << std::end(Layouts)[-1].Minor;
  define(abi::OmissionDef{Text.text()});
}

} // namespace

void findInterpreter(const Module &M) {
  if (Loaded || !isRecording() ||
      (!M.mentions("Py_GetVersion") && !M.mentions("pypy_init_threads")))
    return;
  const BinaryFile File(M);
  // Extension modules mention that function too.
  const uint32_t Version = versionOf(M, File);
  if (!Version && !File.definitionOf("pypy_init_threads"))
    return;
  const auto AddressOf = [&](const char *Name) -> uintptr_t {
    const auto *Symbol = File.definitionOf(Name);
    return Symbol ? M.Bias + Symbol->st_value : 0;
  };
  // An executable that refers to a library's variable has the copy that counts.
  const auto VariableAt = [&](const char *Name) {
    const void *Global = dlsym(RTLD_DEFAULT, Name);
    return Global ? reinterpret_cast<uintptr_t>(Global) : AddressOf(Name);
  };
  const auto *Evaluator = File.definitionOf("_PyEval_EvalFrameDefault");
  Found = {&M,
           abi::isPythonInterpreter(M.Path),
           nullptr,
           Version,
           VariableAt("PyCode_Type"),
           VariableAt("_PyRuntime"),
           Evaluator ? M.Bias + Evaluator->st_value : 0,
           Evaluator ? Evaluator->st_size : 0,
           reinterpret_cast<int (*)()>(AddressOf("Py_IsInitialized")),
           reinterpret_cast<void *(*)()>(
               AddressOf("PyGILState_GetThisThreadState"))};
  if (const uintptr_t Bytes = AddressOf("PyBytes_Type"),
      Code = AddressOf("PyCode_Type");
      Bytes && Code && Found.IsInitialized && Found.ThreadState)
    Found.Offsets = layoutOf(Version, Bytes, Code);
  dlerror();
  Loaded = &Found;
}

void forgetInterpreter(const Module &M) {
  if (Found.Owner == &M)
    Loaded = nullptr;
}

const Interpreter *runningInterpreter() {
  const Interpreter *Python = Loaded.load(std::memory_order_acquire);
  if (!Python)
    return nullptr;
  // Our calls of an instrumented interpreter would be recorded as its own.
  if (!Python->Offsets || !Python->Owner->Functions.empty() ||
      !Python->Owner->NamedFunctions.empty()) {
    noteUnreadable(*Python);
    return nullptr;
  }
  // This turns false before Python frees the states of its daemon threads.
  return Python->IsInitialized() ? Python : nullptr;
}

} // namespace instr::rt::python
