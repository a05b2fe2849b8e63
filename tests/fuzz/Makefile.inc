# Built only on request, in a tree configured for libFuzzer as .ci/fuzz does.
fuzz_targets = tests/fuzz/formula tests/fuzz/gmsh tests/fuzz/mfem tests/fuzz/problem tests/fuzz/vtk
EXTRA_PROGRAMS += $(fuzz_targets)
CLEANFILES += $(fuzz_targets)
EXTRA_DIST += tests/fuzz/guides.txt tests/fuzz/seeds

fuzz_ldadd = tests/libinternal.la $(WEFT_SYSTEM_LIBS)
fuzz_ldflags = $(AM_LDFLAGS) -XCClinker -fsanitize=fuzzer
fuzz_mesh = tests/fuzz/fuzz.h tests/fuzz/mesh.c tests/fuzz/mesh.h tests/fuzz/words.c

tests_fuzz_formula_SOURCES = tests/fuzz/formula.c tests/fuzz/fuzz.h
tests_fuzz_formula_LDADD = $(fuzz_ldadd)
tests_fuzz_formula_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_gmsh_SOURCES = tests/fuzz/gmsh.c $(fuzz_mesh)
tests_fuzz_gmsh_LDADD = $(fuzz_ldadd)
tests_fuzz_gmsh_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_mfem_SOURCES = tests/fuzz/mfem.c $(fuzz_mesh)
tests_fuzz_mfem_LDADD = $(fuzz_ldadd)
tests_fuzz_mfem_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_problem_SOURCES = tests/fuzz/problem.c tests/fuzz/fuzz.h tests/fuzz/words.c
tests_fuzz_problem_LDADD = $(fuzz_ldadd)
tests_fuzz_problem_LDFLAGS = $(fuzz_ldflags)
tests_fuzz_vtk_SOURCES = tests/fuzz/vtk.c $(fuzz_mesh)
tests_fuzz_vtk_LDADD = $(fuzz_ldadd)
tests_fuzz_vtk_LDFLAGS = $(fuzz_ldflags)
