ACLOCAL_AMFLAGS = -I m4

# No source needs a definition from configure.
DEFS =
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/include -I$(top_srcdir)/src -I$(top_srcdir)
AM_CFLAGS = $(BASE_CFLAGS) $(OPENMP_CFLAGS)

# Tests and examples link the library and the TAP helpers, and are real programs that a debugger can run in place.
# An installed program must set its own _LDADD and _LDFLAGS.
LDADD = tests/libtap.la libweft.la $(WEFT_SYSTEM_LIBS)
AM_LDFLAGS = -no-install
# The _LDADD of a test that calls functions which the library does not export.
internal_ldadd = tests/libtap.la tests/libinternal.la $(WEFT_SYSTEM_LIBS)

# For tests and examples that nvcc compiles: for the GPU at hand, if there is one.
nvcc_headers = include/weft.h include/weft/forall.h include/weft/function.h $(weftdetail_HEADERS)
nvcc_compile = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
  $(NVCC) -arch=$$(nvidia-smi -L >/dev/null 2>&1 && echo native || echo sm_90) -O2 -Xcompiler -Wall,-Wextra \
    -I$(top_srcdir)/include -I$(top_srcdir) $(NVCCFLAGS) -x cu -c -o $@
nvcc_libs = -L$(CUDA_LIBDIR) -lcudart_static -lstdc++ -ldl -lrt -lpthread

lib_LTLIBRARIES = libweft.la
libweft_la_SOURCES =
libweft_la_LIBADD = $(WEFT_SYSTEM_LIBS)
libweft_la_LDFLAGS = -version-info 1:0:1 -no-undefined

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA =

# Files that kernels include at run time. Each is embedded in the library and distributed.
kernel_sources =

bin_PROGRAMS =
noinst_PROGRAMS =
noinst_HEADERS =
check_PROGRAMS =
check_LTLIBRARIES = tests/libtap.la
tests_libtap_la_SOURCES = tests/tap.c tests/tap.h tests/tap_context.c
tests_libtap_la_LDFLAGS =
# Libtool takes seconds to read the library's objects, so it does that once for all tests.
EXTRA_LTLIBRARIES = tests/libinternal.la
tests_libinternal_la_SOURCES =
tests_libinternal_la_LIBADD = $(libweft_la_OBJECTS)
tests_libinternal_la_LDFLAGS =
TESTS =
BUILT_SOURCES =
CLEANFILES = tests/libinternal.la
EXTRA_DIST = CHANGELOG.md LICENSE bootstrap docs tests/tap.sh $(kernel_sources)

include include/Makefile.inc
include kernels/forms/Makefile.inc
include kernels/Makefile.inc
include src/base/Makefile.inc
include src/device/Makefile.inc
include src/core/Makefile.inc
include src/mesh/Makefile.inc
include src/space/Makefile.inc
include src/solve/Makefile.inc
include src/problem/Makefile.inc
include src/cli/Makefile.inc
include packaging/Makefile.inc
include python/Makefile.inc

include src/plugins/libceed/Makefile.inc
include src/plugins/mfem/Makefile.inc
include src/plugins/petsc/Makefile.inc

include examples/Makefile.inc
include bench/Makefile.inc
include tests/device/Makefile.inc
include tests/install/Makefile.inc
include tests/kernel/Makefile.inc
include tests/operator/Makefile.inc
include tests/mesh/Makefile.inc
include tests/faces/Makefile.inc
include tests/solve/Makefile.inc
include tests/command/Makefile.inc
include tests/docs/Makefile.inc
include tests/release-0.1/Makefile.inc
include tests/release-0.2/Makefile.inc
include tests/petsc/Makefile.inc
include tests/fault/Makefile.inc
include tests/fuzz/Makefile.inc

LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_LOG_DRIVER = $(LOG_DRIVER)
TEST_LOG_COMPILER = $(SHELL)
AM_TESTS_ENVIRONMENT = \
  export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' CC='$(CC)' MAKE='$(MAKE)' \
    build_flags='$(CFLAGS) $(LDFLAGS)' OPENMP_CFLAGS='$(OPENMP_CFLAGS)' \
    PYTHON='$(PYTHON)' \
    CUDA_ROOT='$(CUDA_ROOT)' CUDA_LIBDIR='$(CUDA_LIBDIR)' NVCC='$(NVCC)' OMP_WAIT_POLICY=passive \
    WEFT_CACHE_DIR='$(abs_top_builddir)/tests/cache' WEFT_MODULE_DIR='$(built_binaries)' \
    built_binaries='$(built_binaries)' library_file='$(WEFT_LIBRARY_FILE)'; \
  unset WEFT_DEVICE WEFT_JIT WEFT_DETERMINISTIC;

# The tests with their wide sweeps.
check-full:
	WEFT_TEST_FULL=1 $(MAKE) $(AM_MAKEFLAGS) check

clean-local:
	rm -rf tests/cache python/site python/venv

.PHONY: check-full
