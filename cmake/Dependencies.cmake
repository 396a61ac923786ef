# Finds what instr needs and what it can use, and reports both.

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR
   NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  message(FATAL_ERROR "instr's runtime needs x86-64 Linux")
endif()

function(instr_found what text)
  set_property(GLOBAL APPEND PROPERTY INSTR_SUMMARY "${what} ${text}")
endfunction()

function(instr_print_summary)
  get_property(lines GLOBAL PROPERTY INSTR_SUMMARY)
  list(JOIN lines "\n     " text)
  message(STATUS "instr ${PROJECT_VERSION} is configured with\n     ${text}")
endfunction()

# Declares the switch INSTR_WITH_<name>, and looks only while it is on.
macro(instr_optional name)
  option(INSTR_WITH_${name} "Use ${name} if it is found" ON)
  set(INSTR_${name}_ABSENT "not found")
  if(NOT INSTR_WITH_${name})
    set(INSTR_${name}_ABSENT "off (INSTR_WITH_${name})")
  endif()
endmacro()

# --- Required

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
if(NOT INSTR_LLVM_FOUND)
  message(FATAL_ERROR "No LLVM headers for any of the versions "
    "${INSTR_LLVM_VERSIONS}. Install llvm-19-dev, or set INSTR_LLVM_19_CONFIG "
    "to the path of its llvm-config.")
endif()
list(GET INSTR_LLVM_FOUND 0 INSTR_LLVM_MAIN)
set(INSTR_LLVM_BINDIR ${INSTR_LLVM_${INSTR_LLVM_MAIN}_BINDIR})
list(JOIN INSTR_LLVM_FOUND ", " versions)
instr_found("LLVM:    " "${versions}")

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(OTF2_LIBRARY NAMES otf2 open-trace-format2 REQUIRED)
find_path(OTF2_INCLUDE_DIR otf2/otf2.h REQUIRED)
find_library(DW_LIBRARY dw REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)
find_library(IBERTY_LIBRARY NAMES libiberty.a REQUIRED)
find_path(IBERTY_INCLUDE_DIR libiberty/demangle.h REQUIRED)

# --- Optional

instr_optional(MPI)
set(INSTR_OPENMPI_NAMES mpicc.openmpi mpicc)
set(INSTR_OPENMPI_SHOW --showme)
set(INSTR_OPENMPI_LIBRARY mpi)
set(INSTR_MPICH_NAMES mpicc.mpich mpicc)
set(INSTR_MPICH_SHOW -compile_info)
set(INSTR_MPICH_LIBRARY mpich mpi)

# Sets INSTR_<abi>_{MPICC,INCLUDES,LIB,SONAME} from that MPI's compiler wrapper.
function(instr_find_mpi abi)
  find_program(INSTR_${abi}_MPICC NAMES ${INSTR_${abi}_NAMES})
  if(NOT INSTR_${abi}_MPICC)
    return()
  endif()
  execute_process(COMMAND ${INSTR_${abi}_MPICC} ${INSTR_${abi}_SHOW}
    OUTPUT_VARIABLE words RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    return()
  endif()
  separate_arguments(words UNIX_COMMAND "${words}")
  foreach(flag I L)
    set(dirs_${flag} ${words})
    list(FILTER dirs_${flag} INCLUDE REGEX "^-${flag}")
    list(TRANSFORM dirs_${flag} REPLACE "^-${flag}" "")
  endforeach()
  find_library(INSTR_${abi}_LIB NAMES ${INSTR_${abi}_LIBRARY} HINTS ${dirs_L})
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${INSTR_${abi}_LIB}
    OUTPUT_VARIABLE headers ERROR_QUIET)
  if(headers MATCHES "SONAME +([^\n]+)")
    set(INSTR_${abi}_SONAME ${CMAKE_MATCH_1} PARENT_SCOPE)
    set(INSTR_${abi}_INCLUDES ${dirs_I} PARENT_SCOPE)
    set(INSTR_MPI_FOUND ${INSTR_MPI_FOUND} ${abi} PARENT_SCOPE)
  endif()
endfunction()

foreach(abi OPENMPI MPICH)
  if(INSTR_WITH_MPI)
    instr_find_mpi(${abi})
  endif()
  set(text_${abi} "${INSTR_MPI_ABSENT}: its calls are not recorded")
  if(abi IN_LIST INSTR_MPI_FOUND)
    set(text_${abi} ${INSTR_${abi}_SONAME})
  endif()
endforeach()
instr_found("Open MPI:" "${text_OPENMPI}")
instr_found("MPICH:   " "${text_MPICH}")

instr_optional(CUDA)
if(INSTR_WITH_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
if(CUDAToolkit_FOUND)
  instr_found("CUDA:    " "${CUDAToolkit_VERSION}")
else()
  instr_found("CUDA:    " "${INSTR_CUDA_ABSENT}: its calls are not recorded")
endif()

instr_optional(PAPI)
if(INSTR_WITH_PAPI)
  find_library(PAPI_LIBRARY papi)
endif()
if(INSTR_WITH_PAPI AND PAPI_LIBRARY)
  instr_found("PAPI:    " "${PAPI_LIBRARY} (counters are not recorded yet)")
else()
  instr_found("PAPI:    " "${INSTR_PAPI_ABSENT}")
endif()

instr_optional(FORTRAN)
if(INSTR_WITH_FORTRAN)
  find_program(INSTR_FLANG NAMES flang-new flang
    PATHS ${INSTR_LLVM_BINDIR} NO_DEFAULT_PATH)
endif()
if(INSTR_WITH_FORTRAN AND INSTR_FLANG)
  set(INSTR_FORTRAN_FOUND ON)
  instr_found("Fortran: " "${INSTR_FLANG}")
else()
  instr_found("Fortran: " "${INSTR_FORTRAN_ABSENT}: instr-fc needs INSTR_FC")
endif()
