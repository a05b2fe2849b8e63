libweft_la_SOURCES += \
  src/base/error.c src/base/error.h \
  src/base/file.c src/base/file.h \
  src/base/hash.c src/base/hash.h \
  src/base/object.c src/base/object.h \
  src/base/signals.c src/base/signals.h \
  src/base/sizes.h \
  src/base/text.c src/base/text.h \
  src/base/threads.c src/base/threads.h \
  src/base/unicode.c src/base/unicode.h \
  src/base/version.c \
  src/base/words.c src/base/words.h

# The library's own WEFT_FORALL loops leave small work to one thread.
libweft_la_CPPFLAGS = $(AM_CPPFLAGS) -DWEFT_LIBRARY_
