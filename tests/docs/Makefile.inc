docs_scripts = tests/docs/blocks.test tests/docs/references.test
TESTS += $(docs_scripts)
EXTRA_DIST += $(docs_scripts) tests/docs/blocks.awk tests/docs/contains.awk tests/docs/expect.h tests/docs/kernels.c \
  tests/docs/meshes.c tests/docs/operators.c tests/docs/problems.c tests/docs/solver.c tests/docs/spaces.c
