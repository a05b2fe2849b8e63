libweft_la_SOURCES += \
  src/problem/domain.c src/problem/domain.h \
  src/problem/forms.c \
  src/problem/formula.c src/problem/formula.h \
  src/problem/formula_parse.c \
  src/problem/integrals.c \
  src/problem/material.c src/problem/material.h \
  src/problem/sample.c src/problem/sample.h
