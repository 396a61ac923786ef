list(JOIN INSTR_LLVM_FOUND "," versions)

# The unit tests build a second copy, with sanitizers.
function(instr_driver_library target analysis)
  set(sources
    run/FilterFile.cpp support/Arguments.cpp support/System.cpp
    wrapper/Compiler.cpp wrapper/Invocation.cpp wrapper/MixedLink.cpp wrapper/OptOut.cpp wrapper/Wrap.cpp)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/driver/)
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${analysis})
  target_compile_definitions(${target} PUBLIC
    INSTR_LLVM_MAIN=${INSTR_LLVM_MAIN} INSTR_LLVM_BINDIR="${INSTR_LLVM_BINDIR}")
endfunction()
instr_driver_library(instr-driver instr-analysis)

add_executable(instr
  Check.cpp Diff.cpp Doctor.cpp Dump.cpp Export.cpp List.cpp Main.cpp Operands.cpp Report.cpp
  Output.cpp Pack.cpp ProgressLine.cpp Run.cpp View.cpp ViewOptions.cpp WhatIf.cpp Wrap.cpp ranks/ParallelAnalysis.cpp run/Child.cpp
  run/Keeper.cpp run/Launcher.cpp run/Repeat.cpp run/RunOptions.cpp run/Stage.cpp run/TraceFolder.cpp output/Draft.cpp output/OutputFile.cpp run/SignalWitness.cpp)
target_sources(instr PRIVATE
  Scaling.cpp Reference.cpp reference/Completion.cpp reference/Manual.cpp)
instr_compile_as_one_file(instr)
target_include_directories(instr SYSTEM PRIVATE ${DW_INCLUDE_DIR})
target_link_libraries(instr PRIVATE instr-driver ${ELF_LIBRARY} rt ${CMAKE_DL_LIBS})
target_compile_definitions(instr PRIVATE "INSTR_LLVM_FOUND=${versions}")

# A program of its own, so that a compile does not wait for libdw and libotf2.
add_executable(instr-cc wrapper/Main.cpp)
target_link_libraries(instr-cc PRIVATE instr-driver)
target_link_options(instr-cc PRIVATE LINKER:--as-needed)
instr_ship(instr FOLDER bin)
instr_ship(instr-cc FOLDER bin)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS wrapper/Wrappers.h)
file(READ wrapper/Wrappers.h table)
string(REGEX MATCHALL "{\"instr-[^\"]+" wrappers "${table}")
list(TRANSFORM wrappers REPLACE "{\"" "")
foreach(name IN LISTS wrappers)
  if(NOT name STREQUAL instr-cc)
    instr_ship_link(bin/${name} instr-cc)
  endif()
  instr_ship_link(share/man/man1/${name}.1 instr.1)
endforeach()

instr_ship_file(wrapper/gcc.specs lib/instr/gcc.specs COPYONLY)

# The program describes itself, from the tables that it runs by.
function(instr_reference format file)
  set(path ${PROJECT_BINARY_DIR}/${file})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  add_custom_command(TARGET instr POST_BUILD BYPRODUCTS ${path}
    COMMAND instr reference --format ${format} > ${path} VERBATIM)
  install(FILES ${path} DESTINATION ${folder})
endfunction()
instr_reference(man share/man/man1/instr.1)
instr_reference(bash share/bash-completion/completions/instr)
instr_reference(markdown share/doc/instr/reference.md)

# MPI's symbols come from the library that ranks/ParallelAnalysis.cpp has loaded.
set(launchers_abis ${INSTR_MPI_ABIS})
list(REMOVE_ITEM launchers_abis standard)
foreach(abi IN LISTS launchers_abis)
  add_library(instr-ranks-${abi} MODULE ranks/MpiRanks.cpp)
  target_link_libraries(instr-ranks-${abi} PRIVATE instr-abi ${CMAKE_DL_LIBS})
  instr_use_mpi_abi(instr-ranks-${abi} ${abi})
  instr_ship(instr-ranks-${abi})
endforeach()

# A module, so that no other command has to load the TLS libraries that a
# system's cpp-httplib may be linked with.
if(INSTR_HTTPLIB_FOUND)
  add_library(instr-server MODULE server/HttpServer.cpp)
  target_link_libraries(instr-server PRIVATE instr-abi instr-httplib Threads::Threads)
  instr_ship(instr-server)
endif()
