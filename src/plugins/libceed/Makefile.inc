EXTRA_DIST += tests/libceed/program.test src/plugins/libceed/exports.map packaging/libweft-libceed.abi
TESTS += tests/libceed/program.test

if HAVE_LIBCEED
libceed_libs = -L$(LIBCEED_LIBDIR) -lceed

lib_LTLIBRARIES += libweft-libceed.la
weftinclude_HEADERS += include/weft/libceed.h
pkgconfig_DATA += src/plugins/libceed/weft-libceed.pc
libweft_libceed_la_SOURCES = \
  src/plugins/libceed/assemble.c src/plugins/libceed/assemble.h \
  src/plugins/libceed/backend.c src/plugins/libceed/backend.h \
  src/plugins/libceed/compare.c src/plugins/libceed/compare.h \
  src/plugins/libceed/copies.c src/plugins/libceed/copies.h \
  src/plugins/libceed/operator.c src/plugins/libceed/operator.h \
  src/plugins/libceed/orientation.c src/plugins/libceed/orientation.h \
  src/plugins/libceed/qfunction.c src/plugins/libceed/qfunction.h \
  src/plugins/libceed/source.c src/plugins/libceed/source.h \
  src/plugins/libceed/translate.c src/plugins/libceed/translate.h \
  src/plugins/libceed/twin.c src/plugins/libceed/twin.h \
  src/plugins/libceed/vectors.c src/plugins/libceed/vectors.h \
  src/plugins/libceed/versions.h
libweft_libceed_la_CPPFLAGS = $(AM_CPPFLAGS) $(LIBCEED_CPPFLAGS) -DWEFT_CEED_INCLUDEDIR='"$(LIBCEED_INCLUDEDIR)"'
libweft_libceed_la_LIBADD = libweft.la $(libceed_libs) $(WEFT_SYSTEM_LIBS)
# libCEED cannot forget a back end, so the library must never be unloaded.
libweft_libceed_la_LDFLAGS = -version-info 0:1:0 -no-undefined -Wl,-z,nodelete \
  -R $(LIBCEED_LIBDIR) -Wl,-rpath,'$$ORIGIN' -Wl,--version-script=$(srcdir)/src/plugins/libceed/exports.map

# QFunctions are opened at run time under the name that the compiler saw, so that name must be absolute.
libceed_client_cppflags = -I$(abs_top_srcdir)/tests/libceed -I$(abs_top_srcdir)/examples/libceed $(AM_CPPFLAGS) \
  $(LIBCEED_CPPFLAGS)
libceed_client_ldflags = $(AM_LDFLAGS) -R $(LIBCEED_LIBDIR) -Wl,--allow-shlib-undefined
libceed_test_sources = tests/libceed/support.c tests/libceed/support.h

check_PROGRAMS += tests/libceed/assembly tests/libceed/operators tests/libceed/routes examples/libceed/area
TESTS += tests/libceed/assembly tests/libceed/operators tests/libceed/routes
# While it installs, libtool relinks the plug-in in place, so nothing else may be loading it.
tests/libceed/program.log: tests/libceed/assembly.log tests/libceed/operators.log tests/libceed/routes.log

tests_libceed_assembly_SOURCES = tests/libceed/assembly.c tests/libceed/mixing.h $(libceed_test_sources)
tests_libceed_assembly_CPPFLAGS = $(libceed_client_cppflags)
tests_libceed_assembly_LDADD = libweft-libceed.la $(libceed_libs) $(LDADD)
tests_libceed_assembly_LDFLAGS = $(libceed_client_ldflags)

tests_libceed_operators_SOURCES = tests/libceed/operators.c tests/libceed/coupled.h $(libceed_test_sources)
tests_libceed_operators_CPPFLAGS = $(libceed_client_cppflags)
tests_libceed_operators_LDADD = libweft-libceed.la $(libceed_libs) $(LDADD)
tests_libceed_operators_LDFLAGS = $(libceed_client_ldflags)

tests_libceed_routes_SOURCES = tests/libceed/routes.c tests/libceed/host_only.h tests/libceed/scaled.h \
  tests/libceed/drifting.h tests/libceed/switching.h $(libceed_test_sources)
tests_libceed_routes_CPPFLAGS = $(libceed_client_cppflags)
tests_libceed_routes_LDADD = libweft-libceed.la $(libceed_libs) $(LDADD)
tests_libceed_routes_LDFLAGS = $(libceed_client_ldflags)

# A program that knows nothing of Weft.
examples_libceed_area_SOURCES = examples/libceed/area.c examples/libceed/area.h
examples_libceed_area_CPPFLAGS = $(libceed_client_cppflags)
examples_libceed_area_LDADD = $(libceed_libs) $(WEFT_SYSTEM_LIBS)
examples_libceed_area_LDFLAGS = $(libceed_client_ldflags)
endif
