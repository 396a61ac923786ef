# Finds what the plugin and the commands need, and the runtime does not.

set(INSTR_LLVM_VERSIONS "19;22" CACHE STRING
  "LLVM versions to build a plugin for; the first one found is the default")
foreach(major IN LISTS INSTR_LLVM_VERSIONS)
  find_program(INSTR_LLVM_${major}_CONFIG llvm-config-${major})
  if(INSTR_LLVM_${major}_CONFIG)
    foreach(key includedir bindir)
      string(TOUPPER ${key} name)
      execute_process(COMMAND ${INSTR_LLVM_${major}_CONFIG} --${key}
        OUTPUT_VARIABLE INSTR_LLVM_${major}_${name}
        OUTPUT_STRIP_TRAILING_WHITESPACE)
    endforeach()
    if(EXISTS ${INSTR_LLVM_${major}_INCLUDEDIR}/llvm/IR/Module.h)
      list(APPEND INSTR_LLVM_FOUND ${major})
    endif()
  endif()
endforeach()
if(INSTR_LLVM_FOUND)
  list(GET INSTR_LLVM_FOUND 0 INSTR_LLVM_MAIN)
  set(INSTR_LLVM_BINDIR ${INSTR_LLVM_${INSTR_LLVM_MAIN}_BINDIR})
  list(JOIN INSTR_LLVM_FOUND ", " versions)
  instr_found("LLVM:    " "${versions}")
else()
  set(INSTR_LLVM_MAIN 0)
  instr_found("LLVM:    "
    "not found: no plugin is built, and the wrappers use GCC and patchable entries")
endif()

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(OTF2_LIBRARY NAMES otf2 open-trace-format2 REQUIRED)
find_path(OTF2_INCLUDE_DIR otf2/otf2.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
find_library(DW_LIBRARY dw REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)
find_path(DW_INCLUDE_DIR elfutils/libdw.h REQUIRED)
# The archive comes first, since every start of a compiler would load a shared library.
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
find_path(ZYDIS_INCLUDE_DIR Zydis/Zydis.h REQUIRED)
