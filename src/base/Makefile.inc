libweft_la_SOURCES += \
  src/base/error.c src/base/error.h \
  src/base/file.c src/base/file.h \
  src/base/hash.c src/base/hash.h \
  src/base/object.c src/base/object.h \
  src/base/sizes.h \
  src/base/text.c src/base/text.h \
  src/base/unicode.c src/base/unicode.h \
  src/base/words.c src/base/words.h
