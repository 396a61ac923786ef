# What find_package(instr) gives:
#
#   instr_instrument(TARGET...)  compiles these targets with instrumentation
#   instr::header                <instr/instr.h>, for targets that only annotate
#   instr::instr                 the `instr` command

get_filename_component(_instr_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_instr_prefix "${_instr_prefix}/../../.." ABSOLUTE)
set(INSTR_EXECUTABLE "${_instr_prefix}/bin/instr")
set(INSTR_INCLUDE_DIR "${_instr_prefix}/lib/instr/include")
unset(_instr_prefix)

# For instr_instrument, which may be called from another folder's scope.
set_property(GLOBAL PROPERTY INSTR_EXECUTABLE "${INSTR_EXECUTABLE}")
set_property(GLOBAL PROPERTY INSTR_INCLUDE_DIR "${INSTR_INCLUDE_DIR}")

if(NOT TARGET instr::instr)
  add_executable(instr::instr IMPORTED)
  set_target_properties(instr::instr PROPERTIES
    IMPORTED_LOCATION "${INSTR_EXECUTABLE}")
  add_library(instr::header INTERFACE IMPORTED)
  set_target_properties(instr::header PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${INSTR_INCLUDE_DIR}")
endif()

# `instr wrap` becomes the targets' launcher, so that one place knows which
# flags each compiler needs.
function(instr_instrument)
  if(NOT ARGN)
    message(FATAL_ERROR "instr_instrument needs a target")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Makefiles|Ninja")
    message(FATAL_ERROR "instr_instrument needs a Makefile or Ninja generator")
  endif()
  get_property(instr GLOBAL PROPERTY INSTR_EXECUTABLE)
  get_property(headers GLOBAL PROPERTY INSTR_INCLUDE_DIR)

  foreach(target IN LISTS ARGN)
    if(NOT TARGET ${target})
      message(FATAL_ERROR "instr_instrument: there is no target '${target}'")
    endif()
    get_property(original TARGET ${target} PROPERTY ALIASED_TARGET)
    if(original)
      set(target ${original})
    endif()
    get_property(type TARGET ${target} PROPERTY TYPE)
    get_property(imported TARGET ${target} PROPERTY IMPORTED)
    if(imported OR type MATCHES "INTERFACE_LIBRARY|UTILITY")
      message(FATAL_ERROR
        "instr_instrument: this project does not compile '${target}'")
    endif()

    target_include_directories(${target} PRIVATE "${headers}")
    # `make` rebuilds for a new definition, but not for a new launcher.
    target_compile_definitions(${target} PRIVATE INSTR_INSTRUMENTED)
    foreach(language C CXX Fortran CUDA)
      set(property ${language}_COMPILER_LAUNCHER)
      get_property(launcher TARGET ${target} PROPERTY ${property})
      list(FIND launcher "${instr}" position)
      if(NOT position EQUAL -1)
        continue()
      endif()
      # A cache must see the real compiler, and the flags that we add.
      if(launcher MATCHES "^([^;]*/)?(s?ccache|distcc|icecc)$")
        set(launcher "${instr}" wrap ${launcher})
      else()
        list(APPEND launcher "${instr}" wrap)
      endif()
      set_property(TARGET ${target} PROPERTY ${property} ${launcher})
    endforeach()
  endforeach()
endfunction()
