lib_LTLIBRARIES = libpart.la
libpart_la_SOURCES = Part.c
bin_PROGRAMS = main
main_SOURCES = Main.c
main_LDADD = libpart.la
