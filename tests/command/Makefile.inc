check_PROGRAMS += tests/command/checksum tests/command/formula tests/command/nvrtc tests/command/solver \
  tests/command/trust
tests_command_checksum_SOURCES = tests/command/checksum.c
tests_command_formula_SOURCES = tests/command/formula.c
tests_command_nvrtc_SOURCES = tests/command/nvrtc.c
tests_command_solver_SOURCES = tests/command/solver.c
tests_command_trust_SOURCES = tests/command/trust.c

command_scripts = tests/command/bench.test tests/command/example.test tests/command/solve.test tests/command/usage.test
TESTS += tests/command/formula tests/command/nvrtc tests/command/solver tests/command/trust $(command_scripts)
EXTRA_DIST += $(command_scripts) tests/command/box.awk tests/command/support.sh
