mesh_tests = tests/mesh/arrays tests/mesh/bodies tests/mesh/faces tests/mesh/formats tests/mesh/output \
  tests/mesh/pyramids tests/mesh/refusals tests/mesh/spaces tests/mesh/sums tests/mesh/teams \
  tests/mesh/vector_blocks tests/mesh/vector_spaces \
  tests/mesh/vtk_input tests/mesh/vtu
check_PROGRAMS += $(mesh_tests)
TESTS += $(mesh_tests) tests/mesh/kinds.test tests/mesh/plane.test tests/mesh/vtk.test

mesh_support = tests/mesh/support.c tests/mesh/support.h
tests_mesh_arrays_SOURCES = tests/mesh/arrays.c $(mesh_support)
tests_mesh_bodies_SOURCES = tests/mesh/bodies.c $(mesh_support)
tests_mesh_faces_SOURCES = tests/mesh/faces.c $(mesh_support)
tests_mesh_formats_SOURCES = tests/mesh/formats.c $(mesh_support)
tests_mesh_output_SOURCES = tests/mesh/output.c $(mesh_support)
tests_mesh_pyramids_SOURCES = tests/mesh/pyramids.c $(mesh_support)
tests_mesh_refusals_SOURCES = tests/mesh/refusals.c $(mesh_support)
tests_mesh_spaces_SOURCES = tests/mesh/spaces.c $(mesh_support)
tests_mesh_sums_SOURCES = tests/mesh/sums.c $(mesh_support)
tests_mesh_teams_SOURCES = tests/mesh/teams.c $(mesh_support)
vector_support = tests/mesh/vector_support.c tests/mesh/vector_support.h $(mesh_support)
tests_mesh_vector_blocks_SOURCES = tests/mesh/vector_blocks.c $(vector_support)
tests_mesh_vector_spaces_SOURCES = tests/mesh/vector_spaces.c $(vector_support)
tests_mesh_vtk_input_SOURCES = tests/mesh/vtk_input.c $(mesh_support)
tests_mesh_vtu_SOURCES = tests/mesh/vtu.c $(mesh_support)

EXTRA_DIST += tests/mesh/data tests/mesh/kinds.test tests/mesh/plane.test tests/mesh/read_vtu.py tests/mesh/vtk.test
