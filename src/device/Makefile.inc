libweft_la_SOURCES += \
  src/device/backend.h \
  src/device/cache.c src/device/cache.h \
  src/device/compile.c \
  src/device/device.c src/device/device.h \
  src/device/embedded.h \
  src/device/includes.c src/device/includes.h \
  src/device/open.c \
  src/device/options.c src/device/options.h \
  src/device/cpu/compiler.c src/device/cpu/cpu.c src/device/cpu/cpu.h src/device/cpu/memory.c \
  src/device/cpu/workspace.c

kernel_sources += \
  src/device/cuda/standard/float.h src/device/cuda/standard/math.h src/device/cuda/standard/stdbool.h \
  src/device/cuda/standard/stddef.h src/device/cuda/standard/stdint.h

AM_CPPFLAGS += -DWEFT_PKGLIBDIR='"$(pkglibdir)"' -DWEFT_HAVE_CUDA=$(WEFT_HAVE_CUDA)

# Only the module knows CUDA, so that the library loads on any machine.
if HAVE_CUDA
pkglib_LTLIBRARIES = weft-cuda.la
weft_cuda_la_SOURCES = \
  src/device/cuda/compile_only.c src/device/cuda/driver.c src/device/cuda/gpu.c src/device/cuda/module.h \
  src/device/cuda/nvrtc.c
weft_cuda_la_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
weft_cuda_la_CFLAGS = $(BASE_CFLAGS)
weft_cuda_la_LDFLAGS = -module -avoid-version -shared -no-undefined -R$(CUDA_LIBDIR) \
  -Wl,--version-script=$(srcdir)/packaging/weft-cuda.map
EXTRA_weft_cuda_la_DEPENDENCIES = packaging/weft-cuda.map
weft_cuda_la_LIBADD = -L$(CUDA_LIBDIR) -lnvrtc $(WEFT_SYSTEM_LIBS)
endif

nodist_libweft_la_SOURCES = src/device/embedded.c
CLEANFILES += src/device/embedded.c
EXTRA_DIST += src/device/embed.awk

src/device/embedded.c: src/device/embed.awk $(kernel_sources) Makefile
	$(AM_V_GEN)$(MKDIR_P) src/device && \
	  (cd $(top_srcdir) && LC_ALL=C $(AWK) -f src/device/embed.awk $(kernel_sources) </dev/null) >$@.tmp && mv $@.tmp $@
