libweft_la_SOURCES += \
  src/core/shape.c \
  src/core/shape.h \
  src/core/shape_line.c \
  src/core/shape_rules.c \
  src/core/shape_simplex.c
