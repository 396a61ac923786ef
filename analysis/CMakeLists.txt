# reader -> model -> views -> render and export. It needs no MPI, CUDA or LLVM.
set(sources
  reader/Anchor.cpp reader/ProcessFiles.cpp reader/StreamReader.cpp
  model/AlignHosts.cpp model/ClockFit.cpp model/Traffic.cpp
  model/CallTree.cpp model/EventCursor.cpp model/Names.cpp model/Profile.cpp
  model/Selection.cpp model/Survey.cpp model/Symbolizer.cpp model/Trace.cpp
  model/UnifyClocks.cpp model/UnifyRanks.cpp model/UnifyRegions.cpp
  views/CallTree.cpp views/Hotspots.cpp views/Messages.cpp views/Stacks.cpp
  views/Mpi.cpp views/Summary.cpp views/Views.cpp
  render/Csv.cpp render/Format.cpp render/Json.cpp render/Text.cpp
  export/Dump.cpp export/Otf2.cpp export/Otf2Definitions.cpp
  export/Otf2Events.cpp export/Otf2Mpi.cpp export/Otf2Plan.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set_property(GLOBAL PROPERTY INSTR_ANALYSIS_SOURCES ${sources})

# The unit tests build a second copy, with sanitizers.
function(instr_analysis_library target)
  get_property(sources GLOBAL PROPERTY INSTR_ANALYSIS_SOURCES)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} SYSTEM PRIVATE ${OTF2_INCLUDE_DIR})
  target_link_libraries(${target}
    PUBLIC instr-abi fmt::fmt
    PRIVATE nlohmann_json::nlohmann_json Threads::Threads ${OTF2_LIBRARY}
            ${DW_LIBRARY})
endfunction()

instr_analysis_library(instr-analysis)
