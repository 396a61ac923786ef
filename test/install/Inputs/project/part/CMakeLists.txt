find_package(instr 0.1 REQUIRED)
add_library(part STATIC Part.c)
add_library(project::part ALIAS part)
target_link_libraries(part PRIVATE instr::header)
