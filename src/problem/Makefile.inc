libweft_la_SOURCES += \
  src/problem/checks.c src/problem/checks.h \
  src/problem/domain.c src/problem/domain.h \
  src/problem/excerpt.c src/problem/excerpt.h \
  src/problem/faces.c \
  src/problem/fields.c src/problem/fields.h \
  src/problem/forms.c \
  src/problem/formula.c src/problem/formula.h \
  src/problem/formula_parse.c \
  src/problem/integrals.c \
  src/problem/known.c \
  src/problem/known.h \
  src/problem/lean.c src/problem/level.c src/problem/level.h \
  src/problem/material.c src/problem/material.h \
  src/problem/nonlinear.c src/problem/nonlinear.h \
  src/problem/own_checks.c \
  src/problem/potentials.c src/problem/potentials.h \
  src/problem/probes.c \
  src/problem/problem.c src/problem/problem.h \
  src/problem/rehearse.c \
  src/problem/results.c \
  src/problem/rigid.c src/problem/rigid.h \
  src/problem/sample.c src/problem/sample.h \
  src/problem/smoothers.c src/problem/smoothers.h \
  src/problem/solving.c \
  src/problem/statement.c src/problem/statement.h \
  src/problem/supports.c \
  src/problem/terms.c \
  src/problem/vector_checks.c
