petsc_scripts = \
  tests/petsc/library.test tests/petsc/physics.test tests/petsc/solve.test tests/petsc/trust.test tests/petsc/usage.test
TESTS += $(petsc_scripts)
# library.test builds the example itself, from an installed tree.
EXTRA_DIST += $(petsc_scripts) tests/petsc/support.sh examples/petsc/dmda.c

if HAVE_PETSC
# While it installs, libtool relinks the plug-in in place, so nothing else may be loading it.
tests/petsc/library.log: tests/petsc/physics.log tests/petsc/solve.log tests/petsc/trust.log tests/petsc/usage.log
tests/install/install.log: tests/petsc/library.log
check_PROGRAMS += tests/petsc/mat tests/petsc/algebra tests/petsc/plex tests/petsc/streams
petsc_compare = tests/petsc/compare.c tests/petsc/compare.h
tests_petsc_mat_SOURCES = tests/petsc/mat.c $(petsc_compare)
tests_petsc_mat_CPPFLAGS = $(petsc_cppflags)
tests_petsc_mat_LDADD = tests/libtap.la $(petsc_ldadd)
tests_petsc_algebra_SOURCES = tests/petsc/algebra.c $(petsc_compare)
tests_petsc_algebra_CPPFLAGS = $(petsc_cppflags)
tests_petsc_algebra_LDADD = tests/libtap.la $(petsc_ldadd)
tests_petsc_plex_SOURCES = tests/petsc/plex.c $(petsc_compare)
tests_petsc_plex_CPPFLAGS = $(petsc_cppflags)
tests_petsc_plex_LDADD = tests/libtap.la $(petsc_ldadd)
tests_petsc_streams_SOURCES = tests/petsc/streams.c tests/petsc/compare.h
tests_petsc_streams_CPPFLAGS = $(petsc_cppflags)
tests_petsc_streams_LDADD = tests/libtap.la $(petsc_ldadd)
endif
