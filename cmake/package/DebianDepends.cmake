# Run by cpack: adds the packages of the libraries that the `shipped` files link.
# CPack's own way would make every user install every MPI, which only the
# `optional` files need.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

find_program(shlibdeps dpkg-shlibdeps)
if(NOT shlibdeps)
  message(FATAL_ERROR "A Debian package needs dpkg-shlibdeps; install dpkg-dev.")
endif()
if(optional)
  list(REMOVE_ITEM shipped ${optional})
endif()

# It wants to be in a source package.
string(RANDOM name)
set(folder ${build}/_CPack_Packages/${name})
file(WRITE ${folder}/debian/control "")
execute_process(
  COMMAND ${shlibdeps} -O --warnings=0 -dDepends ${shipped} -dSuggests ${optional}
  WORKING_DIRECTORY ${folder}
  OUTPUT_VARIABLE found ERROR_VARIABLE complaint RESULT_VARIABLE failed)
file(REMOVE_RECURSE ${folder})
if(failed)
  message(FATAL_ERROR "A Debian package can be made only of a build whose "
    "libraries all come from Debian packages:\n${complaint}")
endif()

foreach(field Depends Suggests)
  string(TOUPPER ${field} name)
  if(found MATCHES "shlibs:${field}=([^\n]+)")
    string(APPEND CPACK_DEBIAN_PACKAGE_${name} ", ${CMAKE_MATCH_1}")
  endif()
endforeach()
