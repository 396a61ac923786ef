find_package(GTest REQUIRED)

# The code under test is built again, with AddressSanitizer and UBSan.
add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all
  -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined)
option(INSTR_FUZZ "Build the fuzzers; see scripts/fuzz" OFF)
if(INSTR_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
instr_analysis_library(instr-analysis-checked)
instr_driver_library(instr-driver-checked instr-analysis-checked)
set_target_properties(instr-analysis-checked instr-driver-checked PROPERTIES
  EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)

add_subdirectory(../fuzz ../fuzz)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(instr-unit-tests ${sources})
target_link_libraries(instr-unit-tests PRIVATE
  instr-fuzz-targets GTest::gtest_main)
target_compile_definitions(instr-unit-tests PRIVATE
  INSTR_TESTS_FOLDER="${PROJECT_SOURCE_DIR}/test")
add_test(NAME unit COMMAND instr-unit-tests --gtest_brief=1)
