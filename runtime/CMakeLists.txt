# libinstr-runtime.so, which `instr run` preloads, and the adapters that it loads
# on demand. None of them links the C++ library.
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")

function(instr_compile_as_runtime target)
  target_link_libraries(${target} PRIVATE instr-abi)
  # Unoptimised, the standard headers would call the C++ library, and a record
  # would take more stack than is probed for it.
  target_compile_options(${target} PRIVATE
    -O2 -ftls-model=initial-exec -fno-plt -fasynchronous-unwind-tables
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-fno-threadsafe-statics>"
    "$<$<COMPILE_LANGUAGE:CXX>:${INSTR_RUNTIME_CXX_FLAGS}>"
    -Wno-missing-field-initializers)
endfunction()

function(instr_runtime_library target)
  add_library(${target} SHARED ${ARGN})
  instr_compile_as_runtime(${target})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  # Bound at load, so that no event ever runs the loader's lazy binding.
  target_link_options(${target} PRIVATE
    LINKER:-z,now,-z,defs,-z,nodelete,--as-needed,--exclude-libs,ALL
    LINKER:-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  instr_ship(${target})
endfunction()

# The trampoline saves no vector register for this file.
add_library(instr-quick-path OBJECT core/QuickPath.cpp)
instr_compile_as_runtime(instr-quick-path)
target_compile_options(instr-quick-path PRIVATE -fno-stack-protector -fPIC
  "$<IF:$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>,${INSTR_NO_SSE},-mgeneral-regs-only>")

# What differs between processors is in folders of that name.
file(GLOB for_processor CONFIGURE_DEPENDS
  */${CMAKE_SYSTEM_PROCESSOR}/*.cpp */${CMAKE_SYSTEM_PROCESSOR}/*.S)
file(GLOB versions */${CMAKE_SYSTEM_PROCESSOR}/Versions.map)
instr_runtime_library(instr-runtime ${for_processor}
  core/Clock.cpp core/Critical.cpp core/Filter.cpp core/Functions.cpp
  core/Jumps.cpp core/Modules.cpp core/Overhead.cpp core/Process.cpp
  core/Recorder.cpp core/Regions.cpp core/StreamWriter.cpp core/System.cpp
  core/Thread.cpp core/Placement.cpp core/BlockPool.cpp core/FileAccess.cpp core/Handlers.cpp
  core/Entries.cpp core/ReturnStubs.cpp core/MappedFiles.cpp core/SignalStacks.cpp core/Thinning.cpp
  core/SignalMask.cpp core/Clone.cpp core/Forks.cpp core/SavedWindows.cpp core/Libc.cpp
  core/Privileges.cpp core/Exec.cpp core/LoadedObject.cpp
  core/Exit.cpp core/Losses.cpp core/ProcessFolder.cpp
  core/Retention.cpp core/fold/Aggregator.cpp core/fold/Frames.cpp core/fold/ThreadReplay.cpp
  core/fold/Calls.cpp core/fold/Messages.cpp core/fold/Preamble.cpp core/fold/Ranges.cpp
  core/fold/Table.cpp core/fold/Teams.cpp core/BinaryFile.cpp
  annotations/Annotations.cpp contexts/SeenSwitches.cpp contexts/UnseenSwitches.cpp
  files/FileCall.cpp files/FileNames.cpp files/Interposers.cpp files/Streams.cpp
  memory/Allocators.cpp memory/Heap.cpp memory/Memory.cpp sampling/StackPrint.cpp
  pthread/Creators.cpp pthread/Interposers.cpp pthread/Objects.cpp
  pthread/Threads.cpp pthread/Waits.cpp
  sampling/Crashes.cpp sampling/FrameRule.cpp sampling/Sampler.cpp sampling/Stacks.cpp
  sampling/Variants.cpp sampling/python/Frames.cpp sampling/python/Interpreter.cpp
  sampling/python/Lines.cpp
  patching/Backtrace.cpp patching/Imports.cpp
  patching/NopEntries.cpp patching/Patching.cpp
  kokkos/Attach.cpp kokkos/Callbacks.cpp kokkos/Labels.cpp
  dispatch/Dispatch.cpp dispatch/Loader.cpp
  dispatch/Probes.cpp startup/Registration.cpp)
if(versions)
  target_link_options(instr-runtime PRIVATE LINKER:--version-script=${versions})
endif()
target_include_directories(instr-runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Of libsupc++ it takes only the demangler.
target_link_libraries(instr-runtime PRIVATE instr-quick-path -l:libsupc++.a)

# The tests run a second copy, which has the checks of core/Check.h compiled in.
if(INSTR_TESTS AND NOT INSTR_RUNTIME_ONLY)
  add_library(instr-runtime-checked SHARED)
  foreach(property SOURCES INCLUDE_DIRECTORIES COMPILE_OPTIONS LINK_LIBRARIES
      LINK_OPTIONS LINKER_LANGUAGE)
    get_target_property(value instr-runtime ${property})
    set_property(TARGET instr-runtime-checked PROPERTY ${property} ${value})
  endforeach()
  target_compile_definitions(instr-runtime-checked PRIVATE INSTR_CHECKS)
  set_target_properties(instr-runtime-checked PROPERTIES OUTPUT_NAME instr-runtime
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/checked/lib/instr
    EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  add_dependencies(instr-runtime instr-runtime-checked)
endif()

add_executable(instr-saver saver/Saver.cpp)
instr_compile_as_runtime(instr-saver)
set_target_properties(instr-saver PROPERTIES LINKER_LANGUAGE C)
instr_ship(instr-saver)
add_dependencies(instr-runtime instr-saver)

# The assembler cannot make lower-case names of the table's.
set(table ${PROJECT_SOURCE_DIR}/abi/apis/Mpi.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(STRINGS ${table} symbols REGEX "^INSTR_API")
list(TRANSFORM symbols REPLACE "^INSTR_API.([A-Za-z0-9_]+),.*" "\\1")
foreach(symbol IN LISTS symbols)
  string(APPEND bindings "interposer P${symbol}, 1\n")
  string(TOLOWER ${symbol} name)
  if(NOT name MATCHES "^mpi_t_|_c$|_c2f$|_f2c$|_toint$|_fromint$")
    string(APPEND bindings "interposer ${name}_, 2\ninterposer ${name}_f08_, 3\n"
      "interposer ${name}_f08ts_, 4\n")
  endif()
  string(APPEND bindings ".set row, row + 1\n")
endforeach()
file(CONFIGURE OUTPUT MpiBindings.inc CONTENT "${bindings}")

# Builds an adapter and lists it for dispatch/Loader.cpp. ABI is that of the MPI
# libraries that it suits.
function(instr_adapter name paradigm)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" ABI SOURCES)
  instr_runtime_library(instr-${name} ${arg_SOURCES})
  target_link_libraries(instr-${name} PRIVATE instr-runtime)
  set(adapters
    "${adapters}INSTR_ADAPTER(${paradigm}, \"libinstr-${name}.so\", \"${arg_ABI}\")\n"
    PARENT_SCOPE)
endfunction()

instr_adapter(openmp OpenMP
  SOURCES openmp/Constructs.cpp openmp/OpenMP.cpp openmp/Taskloops.cpp)

# These link no MPI: their calls reach the program's through the interposers.
foreach(abi IN LISTS INSTR_MPI_ABIS)
  instr_adapter(mpi-${abi} Mpi ABI ${abi} SOURCES
    mpi/Callbacks.cpp mpi/Jobs.cpp mpi/Objects.cpp mpi/Mpi.cpp mpi/RequestTable.cpp)
  instr_use_mpi_abi(instr-mpi-${abi} ${abi})
endforeach()

if(CUDAToolkit_FOUND)
  instr_adapter(cuda Cuda SOURCES
    cuda/Activity.cpp cuda/Contexts.cpp cuda/Cuda.cpp cuda/Handles.cpp
    cuda/Nvtx.cpp cuda/Versions.cpp)
  target_include_directories(instr-cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}
    ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
  target_compile_definitions(instr-cuda PRIVATE
    INSTR_CUDA_ROOT="${CUDAToolkit_BIN_DIR}/..")
endif()

file(CONFIGURE OUTPUT Adapters.def CONTENT "${adapters}")

if(DW_LIBRARY)
  instr_runtime_library(instr-lines patching/Lines.cpp)
  target_include_directories(instr-lines SYSTEM PRIVATE ${DW_INCLUDE_DIR})
  target_link_libraries(instr-lines PRIVATE ${DW_LIBRARY} ${ELF_LIBRARY})
endif()

if(INSTR_PAPI_FOUND)
  instr_runtime_library(instr-papi counters/Descriptors.cpp counters/Papi.cpp)
  target_link_libraries(instr-papi PRIVATE instr-runtime)
  add_executable(instr-counters counters/Check.cpp)
  instr_ship(instr-counters)
  foreach(target instr-papi instr-counters)
    target_include_directories(${target} SYSTEM PRIVATE ${PAPI_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE instr-abi ${PAPI_LIBRARY})
  endforeach()
endif()

foreach(name instr.h instr.f90)
  # The second folder has nothing else, so it is safe to put on any search path.
  foreach(folder include lib/instr/include)
    instr_ship_file(include/instr/${name} ${folder}/instr/${name} COPYONLY)
  endforeach()
endforeach()
