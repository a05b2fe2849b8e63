libweft_la_SOURCES += \
  src/base/error.c src/base/error.h \
  src/base/object.c src/base/object.h \
  src/base/text.c src/base/text.h \
  src/device/device.h src/device/embedded.h

nodist_libweft_la_SOURCES = src/device/embedded.c
CLEANFILES += src/device/embedded.c
EXTRA_DIST += src/device/embed.awk

src/device/embedded.c: src/device/embed.awk $(kernel_sources) Makefile
	$(AM_V_GEN)$(MKDIR_P) src/device && \
	  (cd $(top_srcdir) && LC_ALL=C $(AWK) -f src/device/embed.awk $(kernel_sources) </dev/null) >$@.tmp && mv $@.tmp $@
