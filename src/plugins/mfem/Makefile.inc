# The test builds the example itself, from an installed tree.
TESTS += tests/mfem/mfem.test
EXTRA_DIST += tests/mfem/mfem.test src/plugins/mfem/exports.map examples/mfem/poisson.cpp packaging/libweft-mfem.abi

if HAVE_MFEM
mfem_cppflags = $(AM_CPPFLAGS) $(MFEM_CPPFLAGS)
mfem_cxxflags = -std=c++17
mfem_ldadd = libweft-mfem.la libweft.la $(MFEM_LIBS)

lib_LTLIBRARIES += libweft-mfem.la
weftinclude_HEADERS += include/weft/mfem.hpp
pkgconfig_DATA += weft-mfem.pc
libweft_mfem_la_SOURCES = src/plugins/mfem/plugin.hpp src/plugins/mfem/forms.hpp src/plugins/mfem/basis.cpp \
  src/plugins/mfem/cells.cpp src/plugins/mfem/coefficient.cpp src/plugins/mfem/device.cpp src/plugins/mfem/faces.cpp \
  src/plugins/mfem/forms.cpp src/plugins/mfem/integrands.cpp src/plugins/mfem/mapping.cpp \
  src/plugins/mfem/operators.cpp src/plugins/mfem/steward.cpp src/plugins/mfem/terms.cpp
libweft_mfem_la_CPPFLAGS = $(mfem_cppflags)
libweft_mfem_la_CXXFLAGS = $(mfem_cxxflags)
libweft_mfem_la_LDFLAGS = -version-info 1:0:1 -Wl,-rpath,'$$ORIGIN' \
  -Wl,--version-script=$(srcdir)/src/plugins/mfem/exports.map
libweft_mfem_la_LIBADD = libweft.la
# A static MFEM is linked into the program alone, which then has one copy of its global state.
if HAVE_SHARED_MFEM
libweft_mfem_la_LIBADD += $(MFEM_LIBS)
endif

check_PROGRAMS += tests/mfem/cases examples/mfem/timing
tests_mfem_cases_SOURCES = tests/mfem/support.hpp tests/mfem/support.cpp tests/mfem/matrices.cpp \
  tests/mfem/bases.cpp tests/mfem/behaviour.cpp tests/mfem/families.cpp tests/mfem/levels.cpp tests/mfem/parallel.cpp
tests_mfem_cases_CPPFLAGS = $(mfem_cppflags)
tests_mfem_cases_CXXFLAGS = $(mfem_cxxflags)
tests_mfem_cases_LDADD = tests/libtap.la $(mfem_ldadd)

examples_mfem_timing_SOURCES = examples/mfem/timing.cpp
examples_mfem_timing_CPPFLAGS = $(mfem_cppflags)
examples_mfem_timing_CXXFLAGS = $(mfem_cxxflags)
examples_mfem_timing_LDADD = $(mfem_ldadd)
endif
