# Built on demand by page.py; run.py compiles the other programs itself.
add_executable(instr-bench-ranks EXCLUDE_FROM_ALL
  Ranks.cpp ${PROJECT_SOURCE_DIR}/test/unit/TraceBuilder.cpp)
target_link_libraries(instr-bench-ranks PRIVATE instr-analysis)
target_compile_definitions(instr-bench-ranks PRIVATE INSTR_BUILDER_WINDOW=65536)
