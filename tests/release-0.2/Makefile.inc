# Programs as the users of release 0.2 wrote them. They never change: a later Weft must build and pass them as they are.
release_0_2_tests = tests/release-0.2/wall tests/release-0.2/adjoint tests/release-0.2/seepage tests/release-0.2/plume \
  tests/release-0.2/rubber tests/release-0.2/tables tests/release-0.2/kernels
check_PROGRAMS += $(release_0_2_tests)
noinst_HEADERS += tests/release-0.2/common.h
TESTS += $(release_0_2_tests) tests/release-0.2/command.test
EXTRA_DIST += tests/release-0.2/command.test
