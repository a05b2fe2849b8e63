libweft_la_SOURCES += \
  src/fem/cg.c src/fem/cg.h \
  src/fem/domain.c src/fem/domain.h \
  src/fem/forms.c \
  src/fem/formula.c src/fem/formula.h src/fem/formula_parse.c \
  src/fem/integrals.c \
  src/fem/material.c src/fem/material.h \
  src/fem/multigrid.c \
  src/fem/sample.c src/fem/sample.h \
  src/fem/solve.c \
  src/fem/solver.c src/fem/solver.h \
  src/fem/verdict.c src/fem/verdict.h \
  src/fem/work.c src/fem/work.h
