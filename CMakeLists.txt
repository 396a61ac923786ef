cmake_minimum_required(VERSION 3.25)
project(instr VERSION 0.1.0 LANGUAGES C CXX ASM)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")

option(INSTR_WERROR "Treat warnings as errors" ON)
option(INSTR_TESTS "Build the tests" ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${INSTR_WERROR}>:-Werror>)
add_compile_definitions(INSTR_VERSION="${PROJECT_VERSION}")

# The commands find everything else relative to themselves.
set(INSTR_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(INSTR_RUNTIME_DIR ${PROJECT_BINARY_DIR}/lib/instr)

include(cmake/Dependencies.cmake)

add_subdirectory(abi)
add_subdirectory(pass)
add_subdirectory(runtime)
add_subdirectory(analysis)
add_subdirectory(driver)
if(INSTR_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

instr_print_summary()
