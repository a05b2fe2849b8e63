check_PROGRAMS += tests/command/checksum tests/command/formula tests/command/nvrtc tests/command/solver
tests_command_checksum_SOURCES = tests/command/checksum.c
tests_command_formula_SOURCES = tests/command/formula.c
tests_command_nvrtc_SOURCES = tests/command/nvrtc.c
tests_command_solver_SOURCES = tests/command/solver.c

command_scripts = tests/command/bench.test tests/command/example.test tests/command/solve.test tests/command/usage.test
check_PROGRAMS += tests/command/allocations
tests_command_allocations_SOURCES = tests/command/allocations.c
tests_command_allocations_LDADD = $(internal_ldadd)
tests_command_allocations_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=weft_host_allocate,--wrap=weft_allocate,--wrap=weft_free
TESTS += tests/command/allocations tests/command/formula tests/command/nvrtc tests/command/solver $(command_scripts)
EXTRA_DIST += $(command_scripts) tests/command/box.awk tests/command/support.sh
