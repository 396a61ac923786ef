# Everything that reads a trace. It needs no MPI, CUDA or LLVM.
include(render/html/Embed.cmake)
instr_embed_page(${PROJECT_BINARY_DIR}/generated)

# Makes a library of one folder. Its include path has a link to that folder and to
# nothing else, so it can include only the layers that it is linked with.
function(instr_layer prefix name)
  cmake_parse_arguments(layer "" "" "ON;USES;INCLUDES" ${ARGN})
  set(folder ${PROJECT_SOURCE_DIR}/analysis/${name})
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers}/analysis)
  file(CREATE_LINK ${folder} ${headers}/analysis/${name} SYMBOLIC)
  if(name STREQUAL model)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/abi ${headers}/abi SYMBOLIC)
  endif()

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(target ${prefix}-${name})
  add_library(${target} STATIC ${sources})
  list(TRANSFORM layer_ON PREPEND ${prefix}-)
  target_link_libraries(${target} PUBLIC ${layer_ON} fmt::fmt PRIVATE ${layer_USES})
  target_include_directories(${target} PUBLIC ${headers})
  target_include_directories(${target} SYSTEM PRIVATE ${layer_INCLUDES})
  instr_compile_as_one_file(${target})
endfunction()

# The unit tests build a second copy, with sanitizers.
function(instr_analysis_library all)
  instr_layer(${all} base USES ${UTF8PROC_LIBRARY} INCLUDES ${UTF8PROC_INCLUDE_DIR})
  instr_layer(${all} model ON base
    # In this order, only the demangler comes from the archive.
    USES -l:libstdc++.so -l:libsupc++.a)
  instr_layer(${all} import ON model
    USES ${DW_LIBRARY} ${ELF_LIBRARY} ${ZSTD_LIBRARY} ${ZYDIS_LIBRARY} ${OTF2_LIBRARY}
         Threads::Threads
    INCLUDES ${DW_INCLUDE_DIR} ${ZSTD_INCLUDE_DIR} ${ZYDIS_INCLUDE_DIR} ${OTF2_INCLUDE_DIR})
  instr_layer(${all} replay ON model USES Threads::Threads)
  instr_layer(${all} store ON replay)
  instr_layer(${all} passes ON import store)
  instr_layer(${all} views ON passes)
  instr_layer(${all} render ON views
    USES nlohmann_json::nlohmann_json INCLUDES ${PROJECT_BINARY_DIR}/generated)
  instr_layer(${all} export ON views
    USES ${OTF2_LIBRARY} ${SQLITE_LIBRARY}
    INCLUDES ${OTF2_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR} ${SQLITE_INCLUDE_DIR})

  add_library(${all} INTERFACE)
  target_link_libraries(${all} INTERFACE instr-abi ${all}-render ${all}-export)
endfunction()

instr_analysis_library(instr-analysis)
