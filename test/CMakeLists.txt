add_subdirectory(unit)

# Debian's python3-otf2 belongs to the system's Python.
find_program(INSTR_PYTHON python3 HINTS /usr/bin REQUIRED)
find_program(INSTR_LIT NAMES lit.py lit llvm-lit
  HINTS ${INSTR_LLVM_BINDIR}/../build/utils/lit ${INSTR_LLVM_BINDIR} REQUIRED)
foreach(major IN LISTS INSTR_LLVM_FOUND)
  string(APPEND llvm_folders "${major}: \"${INSTR_LLVM_${major}_BINDIR}\", ")
endforeach()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${INSTR_PYTHON} ${INSTR_LIT}
  --succinct --verbose --no-progress-bar --show-unsupported
  ${CMAKE_CURRENT_BINARY_DIR})
