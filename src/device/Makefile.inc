libweft_la_SOURCES += \
  src/device/backend.h \
  src/device/background.c src/device/background.h \
  src/device/cache.c src/device/cache.h \
  src/device/compile.c \
  src/device/device.c src/device/device.h \
  src/device/embedded.h \
  src/device/helper.c src/device/helper.h \
  src/device/includes.c src/device/includes.h \
  src/device/open.c \
  src/device/options.c src/device/options.h \
  src/device/search.c src/device/search.h \
  src/device/cpu/build.c \
  src/device/cpu/compiler.c src/device/cpu/cpu.c src/device/cpu/cpu.h src/device/cpu/memory.c \
  src/device/cpu/workspace.c

kernel_sources += \
  src/device/cuda/standard/float.h src/device/cuda/standard/math.h src/device/cuda/standard/stdbool.h \
  src/device/cuda/standard/stddef.h src/device/cuda/standard/stdint.h

AM_CPPFLAGS += -DWEFT_PKGLIBDIR='"$(pkglibdir)"' -DWEFT_HAVE_CUDA=$(WEFT_HAVE_CUDA)

# Only the module knows CUDA, so that the library loads on any machine.
nvrtc_sources = \
  src/device/cuda/generations.c src/device/cuda/generations.h src/device/cuda/module.h src/device/cuda/nvrtc.c \
  src/device/cuda/nvrtc_library.c src/device/cuda/nvrtc_library.h
cuda_module_sources = $(nvrtc_sources) src/device/cuda/compile_only.c src/device/cuda/driver.c src/device/cuda/gpu.c
cuda_module_cppflags = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS) -DWEFT_CUDA_LIBDIR='"$(CUDA_LIBDIR)"'
cuda_module_exports = -Wl,--version-script=$(srcdir)/packaging/weft-cuda.map

if HAVE_CUDA
# Automake allows no programs in pkglibdir under that name.
cuda_moduledir = $(pkglibdir)
cuda_module_PROGRAMS = weft-nvrtc
weft_nvrtc_SOURCES = $(nvrtc_sources) src/device/cuda/helper.c
weft_nvrtc_CPPFLAGS = $(cuda_module_cppflags)
weft_nvrtc_CFLAGS = $(BASE_CFLAGS)
weft_nvrtc_LINK = $(CCLD) $(CFLAGS) $(LDFLAGS) -o $@
weft_nvrtc_LDADD = $(WEFT_SYSTEM_LIBS)

if BUILD_SHARED
# It is sought beside the module.
all-local: weft-nvrtc$(EXEEXT)
	$(AM_V_at)test -f .libs/weft-nvrtc || { $(MKDIR_P) .libs && ln -sf ../weft-nvrtc .libs/weft-nvrtc; }

pkglib_LTLIBRARIES = weft-cuda.la
weft_cuda_la_SOURCES = $(cuda_module_sources)
weft_cuda_la_CPPFLAGS = $(cuda_module_cppflags)
weft_cuda_la_CFLAGS = $(BASE_CFLAGS)
weft_cuda_la_LDFLAGS = -module -avoid-version -shared -no-undefined $(cuda_module_exports)
EXTRA_weft_cuda_la_DEPENDENCIES = packaging/weft-cuda.map
weft_cuda_la_LIBADD = $(WEFT_SYSTEM_LIBS)
else
# Libtool now makes no shared object, but the module has to be one.
cuda_module_PROGRAMS += weft-cuda.so
weft_cuda_so_SOURCES = $(cuda_module_sources)
weft_cuda_so_CPPFLAGS = $(cuda_module_cppflags)
weft_cuda_so_CFLAGS = $(BASE_CFLAGS) -fPIC
weft_cuda_so_LINK = $(CCLD) $(CFLAGS) $(LDFLAGS) -shared $(cuda_module_exports) -o $@
EXTRA_weft_cuda_so_DEPENDENCIES = packaging/weft-cuda.map
weft_cuda_so_LDADD = $(WEFT_SYSTEM_LIBS)
endif
endif

# Where the build leaves the real command and the module.
if BUILD_SHARED
built_binaries = $(abs_top_builddir)/.libs
else
built_binaries = $(abs_top_builddir)
endif

nodist_libweft_la_SOURCES = src/device/embedded.c
CLEANFILES += src/device/embedded.c
EXTRA_DIST += src/device/embed.awk

src/device/embedded.c: src/device/embed.awk $(kernel_sources) Makefile
	$(AM_V_GEN)$(MKDIR_P) src/device && \
	  (cd $(top_srcdir) && LC_ALL=C $(AWK) -f src/device/embed.awk $(kernel_sources) </dev/null) >$@.tmp && mv $@.tmp $@
