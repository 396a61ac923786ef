// The plugin's entry point: checks the host's LLVM and joins its pipeline.
#include "pass/InstrPass.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

using namespace llvm;

namespace {

/// The major version of the LLVM that loaded us, or 0 if it does not tell.
/// This may use only LLVM's C interface: the C++ one changes with each version.
unsigned hostVersion() {
  unsigned Major = 0;
  using GetVersion = void(unsigned *, unsigned *, unsigned *);
  if (void *Get = dlsym(RTLD_DEFAULT, "LLVMGetVersion")) {
    reinterpret_cast<GetVersion *>(Get)(&Major, nullptr, nullptr);
    return Major;
  }
  // Before LLVM 16, only the library's name says it.
  constexpr char Stem[] = "libLLVM-";
  Dl_info Library;
  if (dladdr(dlsym(RTLD_DEFAULT, "LLVMContextCreate"), &Library))
    if (const char *Name = strstr(Library.dli_fname, Stem))
      Major = strtoul(Name + strlen(Stem), nullptr, 10);
  return Major;
}

void registerCallbacks(PassBuilder &Builder) {
  // Last, so that only functions that survive inlining are seen, and OpenMP's
  // own optimisations are over.
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, auto...) {
        Passes.addPass(instr::pass::InstrPass());
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "instr")
          Passes.addPass(instr::pass::InstrPass());
        return Name == "instr";
      });
}

} // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  if (const unsigned Host = hostVersion(); Host && Host != LLVM_VERSION_MAJOR) {
    fprintf(stderr,
            "instr: error: this plugin needs LLVM %d, but the compiler has "
            "LLVM %u.\nCompile through instr-cc or `instr wrap`, which choose "
            "the plugin; `instr doctor` lists those installed.\n",
            LLVM_VERSION_MAJOR, Host);
    exit(1);
  }
  return {LLVM_PLUGIN_API_VERSION, "instr", INSTR_VERSION, registerCallbacks};
}
