check_PROGRAMS += examples/mass examples/gradient examples/newton examples/kernel examples/poisson examples/fibres
check_PROGRAMS += examples/heat examples/stokes examples/hyperelastic examples/cavity examples/darcy examples/rotation
check_PROGRAMS += examples/heat examples/stokes examples/hyperelastic
TESTS += tests/kernel/examples.test
EXTRA_DIST += tests/kernel/examples.test examples/graph.cu examples/meshes/block-quad1.msh examples/meshes/column.mesh

examples_mass_SOURCES = examples/mass.c
examples_gradient_SOURCES = examples/gradient.c examples/check.h
examples_newton_SOURCES = examples/newton.c examples/check.h
examples_poisson_SOURCES = examples/poisson.c examples/check.h
examples_fibres_SOURCES = examples/fibres.c examples/check.h
examples_heat_SOURCES = examples/heat.c examples/check.h
examples_rotation_SOURCES = examples/rotation.c examples/check.h
examples_stokes_SOURCES = examples/stokes.c examples/check.h
examples_hyperelastic_SOURCES = examples/hyperelastic.c examples/neo_hookean.h examples/check.h
examples_cavity_SOURCES = examples/cavity.c examples/check.h
examples_darcy_SOURCES = examples/darcy.c examples/check.h
examples_kernel_SOURCES = examples/kernel.c examples/polygons.h examples/check.h
examples_kernel_CPPFLAGS = $(AM_CPPFLAGS) -DKERNEL_DIRECTORY='"$(abs_top_srcdir)/examples"'

if HAVE_NVCC
check_PROGRAMS += examples/graph
examples_graph_SOURCES =
examples_graph_LDADD = examples/graph.o $(LDADD) $(nvcc_libs)
CLEANFILES += examples/graph.o

examples/graph.o: examples/graph.cu examples/check.h $(nvcc_headers)
	$(nvcc_compile) $(srcdir)/examples/graph.cu
endif

# `weft bench` runs these, and carries the text of two files for Weft to compile.
weft_SOURCES += examples/gradient_kernels.h examples/neo_hookean.h
nodist_weft_SOURCES = examples/bench_texts.c
CLEANFILES += examples/bench_texts.c
bench_texts = examples/gradient_kernels.h src/cli/bench_physics_points.h

examples/bench_texts.c: $(bench_texts) Makefile
	$(AM_V_GEN)$(MKDIR_P) examples && for file in $(bench_texts); do name=$$(basename $$file .h)_text; \
	  echo "extern const char $$name[];" && echo "const char $$name[] =" && \
	  sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $(srcdir)/$$file && echo ';' || exit 1; done >$@.tmp && mv $@.tmp $@

EXTRA_DIST += examples/python/fit.py examples/python/modes.py examples/python/plot.py
