# Programs as the users of release 0.1 wrote them. They never change: a later Weft must build and pass them as they are.
release_tests = tests/release-0.1/operators tests/release-0.1/rules tests/release-0.1/meshes tests/release-0.1/kernels
check_PROGRAMS += $(release_tests)
TESTS += $(release_tests) tests/release-0.1/command.test
EXTRA_DIST += tests/release-0.1/command.test
# .ci/clients builds these against an installed tree.
EXTRA_DIST += tests/release-0.1/clients
