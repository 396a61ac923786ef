add_library(instr-abi INTERFACE)
target_include_directories(instr-abi INTERFACE ${PROJECT_SOURCE_DIR})
