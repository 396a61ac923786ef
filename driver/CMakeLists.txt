list(JOIN INSTR_LLVM_FOUND "," versions)

# The unit tests build a second copy, with sanitizers.
function(instr_driver_library target analysis)
  set(sources
    run/FilterFile.cpp support/Arguments.cpp support/System.cpp
    wrapper/Compiler.cpp wrapper/Invocation.cpp wrapper/Wrap.cpp)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/driver/)
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${analysis})
  target_compile_definitions(${target} PUBLIC
    INSTR_LLVM_MAIN=${INSTR_LLVM_MAIN} INSTR_LLVM_BINDIR="${INSTR_LLVM_BINDIR}")
endfunction()
instr_driver_library(instr-driver instr-analysis)

add_executable(instr
  Check.cpp Diff.cpp Doctor.cpp Dump.cpp Export.cpp Main.cpp Operands.cpp Report.cpp
  Output.cpp Run.cpp Wrap.cpp run/Child.cpp run/TraceFolder.cpp)
target_link_libraries(instr PRIVATE instr-driver ${CMAKE_DL_LIBS})
target_compile_definitions(instr PRIVATE "INSTR_LLVM_FOUND=${versions}")

# A program of its own, so that a compile does not wait for libdw and libotf2.
add_executable(instr-cc wrapper/Main.cpp)
target_link_libraries(instr-cc PRIVATE instr-driver)
target_link_options(instr-cc PRIVATE LINKER:--as-needed)
foreach(name c++ fc mpicc mpicxx mpifort nvcc)
  add_custom_command(TARGET instr-cc POST_BUILD COMMAND
    ${CMAKE_COMMAND} -E create_symlink instr-cc ${INSTR_BIN_DIR}/instr-${name})
endforeach()

set_target_properties(instr instr-cc PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${INSTR_BIN_DIR})
