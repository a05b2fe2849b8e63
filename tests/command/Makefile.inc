command_tests = tests/command/formula tests/command/nvrtc tests/command/options tests/command/solver tests/command/walls
command_tests += tests/command/corners tests/command/points tests/command/problem tests/command/terms
command_tests += tests/command/vector_forms
check_PROGRAMS += tests/command/checksum $(command_tests)
tests_command_checksum_SOURCES = tests/command/checksum.c
tests_command_corners_SOURCES = tests/command/corners.c
tests_command_corners_LDADD = $(internal_ldadd)
tests_command_formula_SOURCES = tests/command/formula.c
tests_command_nvrtc_SOURCES = tests/command/nvrtc.c
tests_command_options_SOURCES = tests/command/options.c $(command_base_sources)
tests_command_points_SOURCES = tests/command/points.c
tests_command_problem_SOURCES = tests/command/problem.c
tests_command_solver_SOURCES = tests/command/solver.c
tests_command_terms_SOURCES = tests/command/terms.c
tests_command_vector_forms_SOURCES = tests/command/vector_forms.c
tests_command_walls_SOURCES = tests/command/walls.c

command_scripts = tests/command/bench.test tests/command/dry_run.test tests/command/example.test \
  tests/command/solve.test tests/command/trust.test tests/command/usage.test
command_scripts += tests/command/coarse.test tests/command/engineering.test tests/command/vector.test
TESTS += $(command_tests) $(command_scripts)
EXTRA_DIST += $(command_scripts) tests/command/box.awk tests/command/support.sh tests/command/trust.sh
EXTRA_DIST += examples/meshes/le1.geo examples/meshes/le1.msh examples/meshes/le10.geo examples/meshes/le10.msh \
  examples/meshes/t4.geo examples/meshes/t4.msh
