# Puts the report's page together as a string literal, in Page.inc under `folder`.
# It runs when configuring, so that tools that only parse the sources have it too.
function(instr_embed_page folder)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  execute_process(
    COMMAND ${INSTR_ESBUILD} main.js --bundle --format=iife --target=es2020 --log-level=warning
    WORKING_DIRECTORY ${here} OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)
  file(READ ${here}/page.css style)
  file(READ ${here}/page.html page)
  string(REPLACE "{{style}}" "${style}" page "${page}")
  string(REPLACE "{{script}}" "${script}" page "${page}")
  file(CONFIGURE OUTPUT ${folder}/Page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
  file(GLOB_RECURSE sources ${here}/*.js ${here}/page.*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
endfunction()
