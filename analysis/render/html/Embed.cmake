# Puts the report's page together as a string literal, in Page.inc under `folder`.
# It runs when configuring, so that tools that only parse the sources have it too.
function(instr_embed_page folder)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  # A script may use those before it as it loads; main.js starts the page.
  set(scripts data format dom details table lanes timeline-view timeline-paint
    timeline-tips timeline flame charts locks summary sections main)
  list(TRANSFORM scripts APPEND .js)
  foreach(name IN LISTS scripts)
    file(READ ${here}/${name} text)
    string(APPEND script "${text}")
  endforeach()
  file(READ ${here}/page.css style)
  file(READ ${here}/page.html page)
  string(REPLACE "{{style}}" "${style}" page "${page}")
  string(REPLACE "{{script}}" "${script}" page "${page}")
  file(CONFIGURE OUTPUT ${folder}/Page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
  list(APPEND scripts page.css page.html)
  list(TRANSFORM scripts PREPEND ${here}/)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
endfunction()
