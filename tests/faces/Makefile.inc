faces_tests = tests/faces/calls tests/faces/methods tests/faces/spaces tests/faces/values
check_PROGRAMS += $(faces_tests)
TESTS += $(faces_tests) tests/faces/bench.test tests/faces/example.test
EXTRA_DIST += tests/faces/bench.test tests/faces/example.test

faces_support = tests/faces/grid.c tests/faces/grid.h $(mesh_support)
tests_faces_calls_SOURCES = tests/faces/calls.c $(faces_support)
tests_faces_methods_SOURCES = tests/faces/methods.c $(faces_support)
tests_faces_spaces_SOURCES = tests/faces/spaces.c $(faces_support)
tests_faces_values_SOURCES = tests/faces/values.c $(faces_support)
