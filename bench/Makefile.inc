# Built only on request: `make bench/libceed_bench`, with CEED_DIR=PREFIX unless pkg-config knows libCEED.
ceed_prefix = `test -n '$(CEED_DIR)' && cd '$(CEED_DIR)' && pwd || pkg-config --variable=prefix ceed`

EXTRA_PROGRAMS = bench/libceed_bench
bench_libceed_bench_SOURCES = bench/libceed_bench.c bench/libceed_functions.h \
  src/cli/bench_mesh.c $(command_base_sources)
# libCEED opens libceed_functions.h at run time under the name that the compiler saw, so that name must be absolute.
bench_libceed_bench_CPPFLAGS = -I$(abs_top_srcdir)/bench $(AM_CPPFLAGS) -isystem $(ceed_prefix)/include
# The pointwise functions are compiled here, and must be as fast as libCEED's own.
bench_libceed_bench_CFLAGS = $(AM_CFLAGS) -march=native -ffp-contract=fast
bench_libceed_bench_LDADD = libweft.la -L$(ceed_prefix)/lib -lceed $(WEFT_SYSTEM_LIBS)
bench_libceed_bench_DEPENDENCIES = libweft.la
# A libCEED with CUDA back ends names the driver, which the building machine may lack.
bench_libceed_bench_LDFLAGS = -no-install -R $(ceed_prefix)/lib -Wl,--allow-shlib-undefined

# Likewise `make bench/mfem_solve CXXFLAGS=-O3`, after --with-mfem. MFEM's diffusion kernels are compiled here.
if HAVE_MFEM
EXTRA_PROGRAMS += bench/mfem_solve
bench_mfem_solve_SOURCES = bench/mfem_solve.cpp
bench_mfem_solve_CPPFLAGS = $(MFEM_CPPFLAGS)
bench_mfem_solve_CXXFLAGS = $(mfem_cxxflags) -march=native -ffp-contract=fast
bench_mfem_solve_LDADD = $(MFEM_LIBS)
endif

CLEANFILES += bench/libceed_bench bench/mfem_solve
TESTS += bench/compare.test
EXTRA_DIST += bench/compare.py bench/compare.test bench/python_apply.py bench/python_solve.py
